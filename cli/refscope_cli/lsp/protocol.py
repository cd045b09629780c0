"""What pygls leaves undone: a request that is malformed or out of turn gets an answer, and edits count lines aright."""

import re
from contextlib import suppress
from io import BufferedReader
from typing import Any

from lsprotocol import types
from lsprotocol.types import ErrorCodes
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from refscope_cli.lsp.text import Columns, Lines, split_lines

_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,9})\s*\Z", re.IGNORECASE)


class Input(BufferedReader):
    """pygls reads a length only in one spelling, at the start of a line.

    After one wrong length, the next header follows the rest of a body, and no later message would be seen.
    """

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        return b"Content-Length: %b\r\n" % found[1] if (found := _LENGTH.search(line)) else line


def _keep_needed_capabilities(params: Any) -> None:
    """lsprotocol refuses any value that a later protocol has added, so such an editor could not start."""
    with suppress(AttributeError, KeyError, TypeError):
        general, documents = (params["capabilities"].get(key) or {} for key in ("general", "textDocument"))
        formats = (documents.get("hover") or {}).get("contentFormat") or ()
        is_nested = (documents.get("documentSymbol") or {}).get("hierarchicalDocumentSymbolSupport")
        params["capabilities"] = {
            "general": {"positionEncodings": general.get("positionEncodings")},
            "textDocument": {
                "hover": {"contentFormat": [each for each in formats if each == "markdown"]},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": is_nested},
            },
        }


class _Answered:
    """Stands for a message that could not be read, and has had its error."""


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.buffers: dict[str, Lines] = {}

    def columns(self) -> Columns:
        return Columns(types.PositionEncodingKind(self.workspace.position_encoding).value)

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def refuse(self, request_id: object, code: int, reason: str) -> None:
        known = request_id if isinstance(request_id, int | str) else None
        self._send_data({"jsonrpc": self.VERSION, "id": known, "error": {"code": code, "message": reason}})

    def structure_message(self, data: dict[str, Any]) -> Any:
        # A method that pygls does not know would be refused for having no parameters.
        if "jsonrpc" in data and isinstance(method := data.get("method"), str) and not self.get_message_type(method):
            data.setdefault("params", None)
        if data.get("method") == types.INITIALIZE:
            _keep_needed_capabilities(data.get("params"))
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call, unused-ignore]
        except JsonRpcException:
            if "id" not in data:
                raise
            code = ErrorCodes.InvalidParams if isinstance(data.get("method"), str) else ErrorCodes.InvalidRequest
            self.refuse(data["id"], code, "the request's fields are not those that the protocol gives it")
            return _Answered()

    def handle_message(self, message: Any) -> None:
        method, request_id = getattr(message, "method", None), getattr(message, "id", None)
        if isinstance(message, _Answered):
            return
        if getattr(message, "jsonrpc", None) != self.VERSION:
            request_id = message.get("id") if isinstance(message, dict) else request_id
            self.refuse(request_id, ErrorCodes.InvalidRequest, "this is no JSON-RPC 2.0 message")
        elif self._workspace is None and method not in (types.INITIALIZE, types.EXIT):
            if method and request_id is not None:
                self.refuse(request_id, ErrorCodes.ServerNotInitialized, "the first request must be initialize")
        elif self._shutdown and method and request_id is not None:
            self.refuse(request_id, ErrorCodes.InvalidRequest, "the server has been shut down")
        else:
            super().handle_message(message)

    # pygls's own documents end a line at a form feed too.
    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.buffers[params.text_document.uri] = split_lines(params.text_document.text)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        for change in params.content_changes if uri in self.buffers else ():
            self.buffers[uri] = self.columns().edited(self.buffers[uri], change)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.buffers.pop(params.text_document.uri, None)
