"""Messages that no client library would send, written byte by byte."""

import json
import subprocess

from lsprotocol.types import ErrorCodes, LSPErrorCodes

from tests.api.harness import COMMAND, environment


def test_bad_messages_get_the_protocols_errors_and_the_server_goes_on(project, tmp_path):
    env = environment(store=project.parent / "store", log_level="debug")
    (root := tmp_path / "c#%41 é").symlink_to(project)
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen([*COMMAND, "lsp"], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as lsp,
    ):

        def send(body, header=b"Content-Length", miscount=0):
            body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0"} | body).encode()
            lsp.stdin.write(b"%b: %d\r\n\r\n%b" % (header, len(body) + miscount, body))
            lsp.stdin.flush()

        def answer(body, **framing):
            """Reading fails on anything but whole messages."""
            send(body, **framing)
            while True:
                length = int(lsp.stdout.readline().removeprefix(b"Content-Length: "))
                assert lsp.stdout.readline().startswith(b"Content-Type: ") and lsp.stdout.readline() == b"\r\n"
                if "method" not in (message := json.loads(lsp.stdout.read(length))):
                    return message

        def error(body):
            message = answer(body)
            return message["id"], message["error"]["code"]

        def definition(uri, line=0):
            params = {"textDocument": {"uri": uri}, "position": {"line": line, "character": 0}}
            return {"id": 7, "method": "textDocument/definition", "params": params}

        good = definition((project / "lib/Fold.cpp").as_uri())
        assert error(good) == (7, ErrorCodes.ServerNotInitialized)
        # An editor may know a later protocol, and give only folders.
        later = {
            "textDocument": {"hover": {"contentFormat": ["html"]}, "documentSymbol": {"symbolKind": {"valueSet": [99]}}}
        }
        folders = [{"uri": root.as_uri(), "name": "toy"}]
        start = {"id": 1, "method": "initialize", "params": {"capabilities": later, "workspaceFolders": folders}}
        assert answer(start)["result"]["capabilities"]["positionEncoding"] == "utf-16"
        for body in (b"{", b"\xff\xfe\xfd", b"[" * 100_000):
            assert error(body) == (None, ErrorCodes.ParseError)
        for body in (b"[]", b"3", b"{}"):
            assert error(body) == (None, ErrorCodes.InvalidRequest)
        assert error({"id": 2, "method": "textDocument/rename2"}) == (2, ErrorCodes.MethodNotFound)
        assert error(good | {"params": {}}) == error(definition("file:///a", -1)) == (7, ErrorCodes.InvalidParams)
        for uri in ("untitled:1", "file:///a%00b", "file://[", f"{project.as_uri()}/%ff%0a", project.as_uri()):
            assert error(definition(uri)) == (7, LSPErrorCodes.RequestFailed)
        send({"method": "textDocument/didChange", "params": 3})
        assert answer(good, miscount=-5)["error"]["code"] == ErrorCodes.ParseError
        assert answer(good, header=b"content-length")["result"][0]["uri"] == (root / "include/Instr.h").as_uri()

        assert answer({"id": 3, "method": "shutdown"})["result"] is None
        assert error(good) == (7, ErrorCodes.InvalidRequest)
        send({"method": "exit"})
        assert (lsp.stdout.read(), lsp.wait(60)) == (b"", 0)
