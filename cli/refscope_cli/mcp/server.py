"""Serves the tools on stdio, through the protocol's own SDK."""

import json
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import anyio
import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from refscope.errors import RefscopeError
from refscope.features.feature import describe_parameters
from refscope.query.terms import TERMS
from refscope.settings import Settings
from refscope_cli.mcp.tool import Tool, clipped
from refscope_cli.mcp.toolbox import TOOLS, Toolbox, error_text

_CALLS_AT_ONCE = 4
_ERROR_CHARACTERS = 8000
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_INSTRUCTIONS = (
    "refscope is a cross-reference of LLVM and its forks: C++, TableGen, IR, MIR and MLIR, with no build. Unlike grep, "
    "it knows a line's function, a reference's role, what a C++ name means and the names that TableGen generates. "
    "Start with search. Answers are from the sources as they were ingested, not from the files on disk, and paths are "
    "from a source's root. Read the warnings: they say what an answer may lack. A cut answer says how to go on.\n"
    "More on the terms of a query:\n"
    + "\n".join(f"{term.name}: {term.details.partition('. See [')[0]}" for term in TERMS if term.details)
)


def _input_schema(tool: Tool[Any]) -> dict[str, Any]:
    """Flat, with no references and no unions with null, since many clients can use nothing else."""
    (schema,) = msgspec.json.schema_components([tool.arguments])[1].values()
    properties = {}
    for parameter in describe_parameters(tool.arguments):
        field = schema["properties"][parameter.name]
        (kind,) = (each for each in field.pop("anyOf", [{}]) if each.get("type") != "null")
        properties[parameter.name] = {key: value for key, value in (kind | field).items() if value is not None}
    return {"type": "object", "properties": properties, "required": schema["required"], "additionalProperties": False}


async def _list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name, description=tool.description, input_schema=_input_schema(tool), annotations=_READ_ONLY
            )
            for name, tool in TOOLS.items()
        ]
    )


def _unanswered(refusal: ValidationError) -> types.ErrorData | None:
    """The SDK answers a malformed request, but drops a line that is no JSON object. Its sender would wait for ever."""
    fault = refusal.errors()[0]
    if fault["type"] == "model_type" and len(fault["loc"]) == 1:
        return types.ErrorData(code=types.INVALID_REQUEST, message="a message must be one JSON object")
    if fault["type"] == "json_invalid" and fault["input"].strip():
        # The SDK does answer what is only too deep or too long for a parser.
        with suppress(ValueError, RecursionError):
            try:
                json.loads(fault["input"])
            except json.JSONDecodeError as error:
                return types.ErrorData(code=types.PARSE_ERROR, message=f"the line is not JSON: {error}")
    return None


async def serve(settings: Settings) -> None:
    toolbox, limiter = Toolbox(settings), anyio.CapacityLimiter(_CALLS_AT_ONCE)

    async def call_tool(_: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:
            unknown = f"there is no tool {clipped(call.name, 100)!r}; the tools are {', '.join(TOOLS)}"
            raise MCPError(types.INVALID_PARAMS, unknown)
        try:
            text = await anyio.to_thread.run_sync(toolbox.call, TOOLS[call.name], call.arguments or {}, limiter=limiter)
        except RefscopeError as error:
            text = clipped(error_text(error), _ERROR_CHARACTERS)
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    server = Server(
        "refscope",
        version=version("refscope"),
        instructions=_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
    )
    passed, received = anyio.create_memory_object_stream[SessionMessage | Exception]()
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
        tasks.start_soon(server.run, received, outgoing, server.create_initialization_options())
        async with passed:
            async for message in incoming:
                if isinstance(message, ValidationError) and (error := _unanswered(message)):
                    await outgoing.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=error)))
                await passed.send(message)
