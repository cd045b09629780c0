"""Drives a real `refscope lsp` with pygls's client, one request at a time."""

import asyncio
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.api.harness import COMMAND

_PATIENCE_SECONDS = 120


class Editor:
    """Lines and characters count from 0, as in the protocol. `messages` are those shown since the last request."""

    def __init__(self, root: Path) -> None:
        self.root, self.messages, self.buffers = root, [], {}
        self.client = LanguageClient("tests", "1")
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))
        # Playwright may hold the main thread's event loop.
        self._loop, self._thread = asyncio.new_event_loop(), ThreadPoolExecutor(1)

    def wait(self, coroutine):
        waiting = asyncio.wait_for(coroutine, _PATIENCE_SECONDS)
        return self._thread.submit(self._loop.run_until_complete, waiting).result()

    def close(self) -> None:
        self._loop.close()
        self._thread.shutdown()

    def request(self, method: str, params):
        async def ask():
            return await self.client.protocol.send_request_async(method, params)

        self.messages.clear()
        return self.wait(ask())

    def notify(self, method: str, params) -> None:
        async def tell():
            self.client.protocol.notify(method, params)

        self.wait(tell())

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def path(self, uri: str) -> str:
        return Path(unquote(uri.removeprefix("file://"))).relative_to(self.root).as_posix()

    def open(self, path: str, text: str) -> None:
        self.buffers[path] = text
        document = types.TextDocumentItem(self.uri(path), "", 1, text)
        self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(document))

    def close_file(self, path: str) -> None:
        del self.buffers[path]
        document = types.TextDocumentIdentifier(self.uri(path))
        self.notify(types.TEXT_DOCUMENT_DID_CLOSE, types.DidCloseTextDocumentParams(document))

    def at(self, method: str, path: str, line: int, character: int, **more):
        """`method` is what follows `textDocument/`."""
        method = f"textDocument/{method}"
        document, position = types.TextDocumentIdentifier(self.uri(path)), types.Position(line, character)
        return self.request(method, types.METHOD_TO_TYPES[method][2](text_document=document, position=position, **more))


@contextmanager
def editing(root: Path, env: dict[str, str], *arguments: str, encodings: Sequence[str] = ()) -> Iterator[Editor]:
    editor = Editor(root)
    documents = types.TextDocumentClientCapabilities(
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown]),
        document_symbol=types.DocumentSymbolClientCapabilities(hierarchical_document_symbol_support=True),
    )
    general = types.GeneralClientCapabilities(position_encodings=list(encodings) or None)
    capabilities = types.ClientCapabilities(text_document=documents, general=general)
    editor.wait(editor.client.start_io(*COMMAND, "lsp", *arguments, env=env))
    try:
        editor.request(types.INITIALIZE, types.InitializeParams(capabilities, root_uri=root.as_uri()))
        editor.notify(types.INITIALIZED, types.InitializedParams())
        yield editor
    finally:
        if not editor.client.stopped:
            editor.request(types.SHUTDOWN, None)
            editor.notify(types.EXIT, None)
        editor.wait(editor.client.stop())
        editor.close()
