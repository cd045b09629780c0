"""`refscope mcp` as a process. `test_mcp_tools.py` has the tools' answers."""

import asyncio
import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from refscope import Index
from refscope.query.terms import TERMS
from tests.api.harness import COMMAND, LEGALIZER, MISSION, environment, unserved_port, write_tree


def test_the_sdk_s_client_is_served_before_and_after_an_ingest(tmp_path):
    from mcp import Client, MCPError, StdioServerParameters  # too slow to load in every worker

    store = tmp_path / "store"
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=environment(store=store))

    async def use(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.is_error, result.content[0].text

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() >= {"search", "symbol", "read", "callers", "record", "trace", "about", "sources"}
        assert all(tool.annotations.read_only_hint and not tool.annotations.destructive_hint for tool in tools.values())
        assert all(
            {"type", "description"} <= p.keys() for t in tools.values() for p in t.input_schema["properties"].values()
        )
        assert tools["search"].input_schema["required"] == ["query"]
        assert all(f"{term.name}: {term.description}" in tools["search"].description for term in TERMS)

        is_error, text = await call("search", query=MISSION)
        assert is_error and "there is no store" in text and not store.exists()
        with pytest.raises(MCPError, match="no tool 'ingest'"):
            await call("ingest")

        for copies in 1, 2:
            files = {f"{number}.cpp": LEGALIZER for number in range(copies)}
            with Index(store) as index:
                index.ingest(write_tree(tmp_path / "demo", files))
            (answer,) = set(await asyncio.gather(*(call("search", query=MISSION) for _ in range(8))))
            assert not answer[0] and answer[1].startswith(f"addUse in:legalize*: {2 * copies} lines in ")

    async def connect():
        async with Client(server) as client:
            await use(client)

    # Playwright may hold the main thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, connect()).result()


def test_it_outlives_malformed_messages_and_an_unreachable_server():
    with (
        unserved_port() as port,
        subprocess.Popen(
            [*COMMAND, "mcp"],
            env=environment(server=f"http://127.0.0.1:{port}"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process,
    ):

        def reply_to(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        def request(method, params):
            reply = reply_to(json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).encode())
            assert reply["id"] == 7
            return reply

        assert reply_to(b"hello")["error"]["code"] == -32700
        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        assert request("initialize", client)["result"]["serverInfo"]["name"] == "refscope"
        process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\r\n\n')
        for line, code in (b'{"id": 1, "meth', -32700), (b"\xff\xfe", -32700), (b"[]", -32600), (b"[" * 9999, -32700):
            assert reply_to(line)["error"]["code"] == code
        assert request(5, {})["error"]["code"] == -32600
        assert request("tools/call", {"name": "search", "arguments": {"query": "\ud800"}})["error"]["code"] == -32700
        assert request("tools/call", {"name": "search", "arguments": "a"})["error"]["code"] == -32602
        assert request("tools/remove", {})["error"]["code"] == -32601
        result = request("tools/call", {"name": "search", "arguments": {"query": "a"}})["result"]
        assert result["isError"] and f"no complete answer from the server at http://127.0.0.1:{port}" in str(result)
        assert request("ping", {})["result"] == {}
        process.terminate()
        assert (process.wait(60), process.stdout.read()) == (-signal.SIGTERM, b"")
