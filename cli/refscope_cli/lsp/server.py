"""Serves the requests of `methods.py` on stdio."""

import json
from asyncio import CancelledError
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from refscope.errors import ContentGoneError, NotFoundError, RefscopeError
from refscope.features.navigation import LOOKUP, LookupParameters
from refscope.settings import Settings
from refscope_cli.client import IndexClient
from refscope_cli.lsp.asking import Request
from refscope_cli.lsp.methods import methods
from refscope_cli.lsp.protocol import Protocol
from refscope_cli.lsp.text import Lines
from refscope_cli.lsp.versions import Versions
from refscope_cli.lsp.workers import Workers
from refscope_cli.lsp.workspace import open_workspace

# An editor asks for these as the user types, so each of their messages is shown once.
_ASKED_UNBIDDEN = (types.WORKSPACE_SYMBOL, types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
_RETRIES = 2


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, settings: Settings, source: str | None) -> None:
        super().__init__("refscope", version("refscope"), protocol_cls=Protocol)
        self._source, self._workers = source, Workers(settings)
        self._is_remote = bool(settings.server)
        self._versions: Versions | None = None
        self._said: set[str] = set()
        for method in methods(None):
            self.feature(method)(self._handler(method))

        @self.feature(types.INITIALIZED)
        async def get_ready(_: types.InitializedParams) -> None:
            # The first request will meet any error again, and report it. An early exit cancels this.
            with suppress(RefscopeError, CancelledError):
                await self._workers.run(self._warm_up)

    def _handler(self, method: str) -> Callable[[Any], Awaitable[object]]:
        async def handle(params: Any) -> object:
            buffers = dict(self.protocol.buffers)
            try:
                result, warnings = await self._workers.run(lambda client: self._answer(client, method, params, buffers))
            except RefscopeError as error:
                # Neovim shows an error as "No references found", which would pass for an answer.
                self._show(method, [str(error)], types.MessageType.Error)
                raise JsonRpcException(f"refscope: {error}", types.LSPErrorCodes.RequestFailed.value) from None
            self._show(method, warnings, types.MessageType.Warning)
            return result

        return handle

    def _show(self, method: str, messages: list[str], kind: types.MessageType) -> None:
        # The mouse asks for hovers too, also in a file outside the source.
        if method in _ASKED_UNBIDDEN or (method, kind) == (types.TEXT_DOCUMENT_HOVER, types.MessageType.Error):
            messages = [each for each in messages if each not in self._said]
            self._said.update(messages)
        if messages:
            text = "\n".join(f"refscope: {each}" for each in dict.fromkeys(messages))
            self.window_show_message(types.ShowMessageParams(kind, text))

    def _answer(
        self, client: IndexClient, method: str, params: Any, buffers: Mapping[str, Lines]
    ) -> tuple[object, list[str]]:
        def attempt() -> tuple[object, list[str]]:
            request = Request(client, self._open(client), buffers, self.protocol.columns())
            return methods(self.client_capabilities.text_document)[method](request, params), request.warnings

        try:
            # An ingest may be published between two of a request's questions.
            for _ in range(_RETRIES):
                with suppress(ContentGoneError):
                    return attempt()
            return attempt()
        except NotFoundError:
            # The source may have been removed, and another may take its place.
            self._versions = None
            raise

    def _warm_up(self, client: IndexClient) -> None:
        """Loads the code and the tables that most requests need, while the user is still reading."""
        source = self._open(client).workspace.source
        if not self._is_remote:
            import refscope.features.navigation.navigating  # noqa: F401

            client.run(LOOKUP, LookupParameters(source, "refscope::absent"))

    def _open(self, client: IndexClient) -> Versions:
        """Not at the start, as the store or the server may be ready only later."""
        if not (versions := self._versions):
            root = self.workspace.root_uri or next((each.uri for each in self.workspace.folders.values()), None)
            versions = self._versions = Versions(open_workspace(client, root, self._source))
        return versions

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError | RecursionError):
            self.protocol.refuse(None, types.ErrorCodes.ParseError, f"the message is not JSON: {error}")
        else:
            super().report_server_error(error, source)
