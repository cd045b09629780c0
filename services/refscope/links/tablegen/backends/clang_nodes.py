"""The rows that list the classes of Clang's syntax tree."""

from collections.abc import Iterator

from refscope.languages.tablegen.records import LazyRecord
from refscope.links.tablegen.backends.inputs import Input
from refscope.links.tablegen.backends.text import (
    Header,
    default_macro,
    joined,
    section,
    undefined,
)

_TYPE_MACROS = {
    "AlwaysDependent": "DEPENDENT_TYPE",
    "NeverCanonical": "NON_CANONICAL_TYPE",
    "NeverCanonicalUnlessDependent": "NON_CANONICAL_UNLESS_DEPENDENT_TYPE",
}


def headers(given: Input) -> Iterator[Header]:
    root = given.stem.removesuffix("Nodes")
    if given.stem in ("StmtNodes", "DeclNodes", "CommentNodes", "TypeNodes") and (nodes := given.own(f"{root}Node")):
        tree = _Tree(given, nodes, root)
        # The records are in `Basic/`, and their headers in `AST/`.
        yield f"../AST/{given.stem}.inc", tree.type_rows() if root == "Type" else tree.rows()


class _Tree:
    def __init__(self, given: Input, nodes: list[LazyRecord], root: str) -> None:
        self._given, self._root, self._macro = given, root, root.upper()
        self._children: dict[str, list[LazyRecord]] = {}
        for node in nodes:
            for base in given.each([node], _base):
                self._children.setdefault(base, []).append(node)

    def rows(self) -> list[str]:
        """Each class has a macro of its own, which by default is its base's."""
        macro = self._macro
        abstract, span, last = f"ABSTRACT_{macro}", f"{macro}_RANGE", f"LAST_{macro}_RANGE"
        return [
            *default_macro(abstract, "Type", "Type"),
            *default_macro(span, "Base, First, Last"),
            *default_macro(last, "Base, First, Last", f"{span}(Base, First, Last)"),
            *self._rows_below(self._root, []),
            *undefined(macro, span, last, abstract, *(["DECL_CONTEXT"] if self._root == "Decl" else [])),
        ]

    def _rows_below(self, base: str, concrete: list[str]) -> Iterator[str]:
        """Adds the concrete classes below `base` to `concrete`, which holds it already if it is one."""
        base_class = f"{base}Decl" if self._root == "Decl" and base != self._root else base
        for node in self._children.pop(base, ()):
            macro, is_abstract = node.name.upper(), self._is_abstract(node)
            row, below = f"{macro}({node.name}, {base_class})", [] if is_abstract else [node.name]
            yield from default_macro(macro, "Type, Base", f"{base.upper()}(Type, Base)")
            yield f"ABSTRACT_{self._macro}({row})" if is_abstract else row
            yield from self._rows_below(node.name, below)
            yield from undefined(macro)
            concrete += below
        if len(concrete) > 1:
            yield f"{'LAST_' * (base == self._root)}{self._macro}_RANGE({base}, {concrete[0]}, {concrete[-1]})"

    def type_rows(self) -> list[str]:
        macros = ["ABSTRACT_TYPE", *_TYPE_MACROS.values()]
        nodes = list(self._descendants(self._root))
        concrete = [node for node, _ in nodes if not self._is_abstract(node)]
        leaves = [node for node in concrete if node.is_a("LeafType")]
        return [
            *joined(default_macro(macro, "Class, Base", "TYPE(Class, Base)") for macro in macros),
            *(f"{self._type_macro(node)}({_short(node)}, {base})" for node, base in nodes),
            *section("LAST_TYPE", (f"LAST_TYPE({_short(node)})" for node in concrete[-1:]), keep=True),
            *section("LEAF_TYPE", (f"LEAF_TYPE({_short(node)})" for node in leaves), keep=True),
            *undefined("TYPE", "LAST_TYPE", "LEAF_TYPE", *macros),
        ]

    def _descendants(self, base: str) -> Iterator[tuple[LazyRecord, str]]:
        for node in self._children.pop(base, ()):
            yield node, base
            yield from self._descendants(node.name)

    def _type_macro(self, node: LazyRecord) -> str:
        if self._is_abstract(node):
            return "ABSTRACT_TYPE"
        return next((macro for mark, macro in _TYPE_MACROS.items() if node.is_a(mark)), "TYPE")

    def _is_abstract(self, node: LazyRecord) -> bool:
        return not self._given.each([node], lambda node: [] if node.field("Abstract") else [node.name])


def _base(node: LazyRecord) -> list[str]:
    return [base.name] if (base := node.field("Base")) else []


def _short(node: LazyRecord) -> str:
    return node.name.removesuffix("Type")
