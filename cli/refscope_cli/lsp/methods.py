"""The protocol's requests, each as a function of a `Request` and its parameters."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from lsprotocol import types
from lsprotocol.types import SymbolKind

from refscope.errors import ConflictError
from refscope.features.navigation.types import Spot, Spots, Way
from refscope_cli.lsp.asking import Request
from refscope_cli.lsp.hover import hover_text

_KINDS = {
    "method": SymbolKind.Method,
    "function": SymbolKind.Function,
    "field": SymbolKind.Field,
    "enumerator": SymbolKind.EnumMember,
    "type": SymbolKind.Class,
    "namespace": SymbolKind.Namespace,
    "macro": SymbolKind.Constant,
    "record": SymbolKind.Struct,
}


def _kind(spot: Spot) -> SymbolKind:
    return _KINDS.get(spot.kind or "", SymbolKind.Variable)


def _locations(request: Request, params: types.TextDocumentPositionParams, to: Way) -> list[types.Location]:
    found = request.navigate(params.text_document.uri, params.position, to)
    locations = [types.Location(request.uri(spot.path), where) for spot, where in request.placed(found)]
    request.warn_of_edits(to)
    return locations


def _references(request: Request, params: Any) -> list[types.Location]:
    return _locations(request, params, "references" if params.context.include_declaration else "uses")


def hover(request: Request, params: types.HoverParams, *, markdown: bool) -> types.Hover | None:
    found = request.navigate(params.text_document.uri, params.position, "meaning")
    # An editor may ask whenever the pointer rests, so the warnings go in the hover.
    request.warnings.clear()
    if not (text := hover_text(found, markdown=markdown)):
        return None
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, text), request.name_range)


def _split_name(spot: Spot) -> tuple[str, str | None]:
    """Its own name and its scope. The type in a conversion operator's name may have `::` too."""
    head, keyword, rest = (spot.name or spot.text.strip()).partition("operator ")
    scope, _, name = head.rpartition("::")
    return name + keyword + rest or "?", scope or None


def _information(request: Request, spot: Spot, where: types.Range) -> types.SymbolInformation:
    name, scope = _split_name(spot)
    location = types.Location(request.uri(spot.path), where)
    return types.SymbolInformation(location=location, name=name, kind=_kind(spot), container_name=scope)


def document_symbols(
    request: Request, params: types.DocumentSymbolParams, *, nested: bool
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    """A class's extent is not stored, so it reaches as far as its last member."""
    placed = list(request.placed(request.outline(params.text_document.uri)))
    if not nested:
        return [_information(request, spot, where) for spot, where in placed]
    top: list[types.DocumentSymbol] = []
    around: list[tuple[str | None, types.DocumentSymbol]] = []
    for spot, where in sorted(placed, key=lambda each: (each[1].start.line, each[1].start.character)):
        name, scope = _split_name(spot)
        last = request.line(spot.path, spot.last_line) if spot.last_line else where.end.line
        extent = types.Range(types.Position(where.start.line, 0), types.Position(max(last, where.end.line) + 1, 0))
        while around and not (scope and f"{scope}::".startswith(f"{around[-1][0]}::")):
            around.pop()
        if scope and not (around and around[-1][0] == scope):
            name = f"{scope.removeprefix(f'{around[-1][0]}::') if around else scope}::{name}"
        symbol = types.DocumentSymbol(name, _kind(spot), extent, where)
        for _, outer in around:
            outer.range = types.Range(outer.range.start, max(outer.range.end, extent.end))
        if around:
            around[-1][1].children = [*(around[-1][1].children or ()), symbol]
        else:
            top.append(symbol)
        if spot.kind in ("type", "namespace"):
            around.append((spot.name, symbol))
    return top


def _workspace_symbols(request: Request, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    return [_information(request, spot, where) for spot, where in request.placed(request.look_up(params.query))]


def _item(make: Any, request: Request, spot: Spot, where: types.Range) -> Any:
    name, scope = _split_name(spot)
    uri = request.uri(spot.path)
    return make(name=name, kind=_kind(spot), uri=uri, range=where, selection_range=where, detail=scope)


def _prepare(request: Request, params: Any, make: Any, kinds: Collection[str]) -> list[Any] | None:
    found = request.navigate(params.text_document.uri, params.position, "definition")
    items = [_item(make, request, spot, where) for spot, where in request.placed(found) if spot.kind in kinds]
    request.warn_of_edits("definition")
    return items or None


def _from_item(request: Request, item: types.CallHierarchyItem | types.TypeHierarchyItem, to: Way) -> Spots:
    found = request.navigate(item.uri, item.selection_range.start, to)
    if found.name is None:
        raise ConflictError(f"{item.name} is no longer where it was; open the hierarchy again")
    return found


def _calls(request: Request, params: Any, to: Way, make: Any) -> list[Any]:
    calls = []
    for spot, where in request.placed(_from_item(request, params.item, to)):
        if ranges := list(filter(None, map(request.range, spot.calls))):
            calls.append(make(_item(types.CallHierarchyItem, request, spot, where), ranges))
    request.warn_of_edits(to)
    return calls


def _relatives(request: Request, params: Any, to: Way) -> list[types.TypeHierarchyItem]:
    placed = request.placed(_from_item(request, params.item, to))
    items = [_item(types.TypeHierarchyItem, request, spot, where) for spot, where in placed]
    request.warn_of_edits(to)
    return items


def methods(client: types.TextDocumentClientCapabilities | None) -> dict[str, Callable[[Request, Any], object]]:
    """For a client that can show these things."""
    formats = (client and client.hover and client.hover.content_format) or ()
    nested = bool(client and client.document_symbol and client.document_symbol.hierarchical_document_symbol_support)
    return {
        types.TEXT_DOCUMENT_DEFINITION: partial(_locations, to="definition"),
        types.TEXT_DOCUMENT_DECLARATION: partial(_locations, to="declaration"),
        types.TEXT_DOCUMENT_IMPLEMENTATION: partial(_locations, to="implementations"),
        types.TEXT_DOCUMENT_REFERENCES: _references,
        types.TEXT_DOCUMENT_HOVER: partial(hover, markdown=types.MarkupKind.Markdown in formats),
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: partial(document_symbols, nested=nested),
        types.WORKSPACE_SYMBOL: _workspace_symbols,
        types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: partial(
            _prepare, make=types.CallHierarchyItem, kinds=("function", "method")
        ),
        types.CALL_HIERARCHY_INCOMING_CALLS: partial(_calls, to="callers", make=types.CallHierarchyIncomingCall),
        types.CALL_HIERARCHY_OUTGOING_CALLS: partial(_calls, to="callees", make=types.CallHierarchyOutgoingCall),
        types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: partial(_prepare, make=types.TypeHierarchyItem, kinds=("type",)),
        types.TYPE_HIERARCHY_SUPERTYPES: partial(_relatives, to="bases"),
        types.TYPE_HIERARCHY_SUBTYPES: partial(_relatives, to="subclasses"),
    }
