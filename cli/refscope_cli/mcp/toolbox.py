"""The list of tools, and one call of a tool from its arguments to its text. Nothing here knows the protocol."""

import hashlib
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any

import msgspec

from refscope.errors import InputError, NotFoundError, QueryError, RefscopeError
from refscope.settings import Settings
from refscope.store.opening import is_search_server, store_exists, store_folder
from refscope_cli.client import IndexClient
from refscope_cli.local import LocalClient
from refscope_cli.mcp import asking, reading, searching, symbols
from refscope_cli.mcp.paging import Pager
from refscope_cli.mcp.tool import Report, Tool
from refscope_cli.remote import RemoteClient

_TOOLS: tuple[Tool[Any], ...] = (
    searching.SEARCH_TOOL,
    searching.COUNT_TOOL,
    reading.READ_TOOL,
    symbols.SYMBOL_TOOL,
    asking.CALLERS_TOOL,
    asking.CALLEES_TOOL,
    asking.RECORD_TOOL,
    asking.TRACE_TOOL,
    asking.ABOUT_TOOL,
    asking.SOURCES_TOOL,
)
TOOLS = {tool.name: tool for tool in _TOOLS}


class Toolbox:
    """Safe to share between threads. The index is opened by the first call that can, so it may appear later."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._pager = settings, Pager()
        self._local: LocalClient | None = None
        self._lock = threading.Lock()

    def call(self, tool: Tool[Any], given: Mapping[str, object]) -> str:
        try:
            # Some clients send null or "" for what they leave out, and numbers as strings.
            values = {name: value for name, value in given.items() if value not in (None, "")}
            asked = msgspec.convert(values, tool.arguments, strict=False)
        except msgspec.ValidationError as error:
            names = ", ".join(tool.arguments.__struct_fields__)
            raise InputError(f"an argument is not valid: {error}. {tool.name} takes {names}") from None

        def run() -> Report | str:
            with self._client() as client:
                return tool.run(client, asked)

        question = msgspec.json.encode([tool.name, msgspec.structs.replace(asked, cursor=None)])
        return self._pager.answer(tool.name, hashlib.sha256(question).hexdigest(), asked.cursor, run)

    def _client(self) -> AbstractContextManager[IndexClient]:
        """A connection serves one call at a time. A store's reader serves any number, and keeps a cache."""
        if self._settings.server:
            return closing(RemoteClient(self._settings))
        with self._lock:
            self._local = self._local or _open_existing(self._settings)
        return nullcontext(self._local)


def _open_existing(settings: Settings) -> LocalClient:
    """Opening a store that is not there would create it."""
    if not store_exists(settings):
        where = "on the search server" if is_search_server(settings) else f"in {store_folder(settings)}"
        raise NotFoundError(
            f"there is no store {where}; run `refscope ingest FOLDER`, or set REFSCOPE_STORE or REFSCOPE_SERVER"
        )
    return LocalClient(settings)


def error_text(error: RefscopeError) -> str:
    lines = [f"error: {error}"]
    if isinstance(error, QueryError):
        lines[0] += f" (at character {error.position + 1} of the query)"
        lines += [f"hint: {error.hint}"] * bool(error.hint)
    return "\n".join(lines + [f"hint: {mend.message} Try: {mend.query}" for mend in error.advice])
