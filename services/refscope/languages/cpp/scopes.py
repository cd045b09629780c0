"""Walks namespaces and classes, declaration by declaration, to find the functions. It never enters a body."""

import re
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from refscope.index.analysis import CALL, DECL, DEF, USE, WRITE, Function
from refscope.languages.cpp import declarators
from refscope.languages.cpp.kinds import IDENTIFIER, is_macro_like
from refscope.languages.cpp.tree import Tree

# What most declarations look like, so that one match reads them.
_COMMON = re.compile(
    rb"""(?:;|pi?:)*(?:
        ([sScTxfm]*+ (?:[tv][tc]*+|(?>Q?(?:i>?Q)*i>?)) [c*&]*+) (?:i>?Q)* (i)\) [csF&]*+ (?:(\})|;|=0;)
      | [sScTxfmtvkeuyiQ>*&\],]*+ (?:;|=(?![ke])[^;]*+;)
      | ()
    )""",
    re.VERBOSE,
)
_HEAD = re.compile(rb"[^;}=:]*+")
_NAMESPACE = re.compile(rb"n([isQ)]*+)\}")
_CLASS = re.compile(rb"(?:ek?|k)(?P<names>[isQ>)]*+)F?(?P<bases>(?::[^;:}=#(\[{<H]*+){0,4})\}")
_CLASS_KEY = re.compile(rb"[ke]")
_INITIALISERS_END = re.compile(rb";|\}(?![,}E])")
_INITIALISER = re.compile(rb"[:,](Q?(?:i>?Q)*)(i)(>?)[)}]")
_HANDLERS = re.compile(rb"(?:wW\})*")
_CONSTRUCTOR_ROW = re.compile(rb"#(?:Ts)?s*+(?:iQ)*(i)>?Q~?(i)\)")
_REQUIREMENT = re.compile(rb"q\)?\}")
# Qualified names stop growing here, which keeps absurd nesting linear.
_LONGEST_PREFIX = 1000


class Scope(NamedTuple):
    opener: int
    prefix: str = ""
    file_local: bool = False
    # None outside classes.
    class_name: bytes | None = None


@dataclass(slots=True)
class Outline:
    functions: list[Function] = field(default_factory=list)
    # Closers: of braces that hold statements or declarations, and of the parameters of definitions and prototypes.
    bodies: list[int] = field(default_factory=list)
    parameters: list[int] = field(default_factory=list)
    prototypes: list[int] = field(default_factory=list)
    enums: list[int] = field(default_factory=list)
    # The first token of each function, and of each prototype that declares nothing else.
    signatures: list[int] = field(default_factory=list)
    # Where each function starts in the text, by the opener of its body.
    body_starts: dict[int, int] = field(default_factory=dict)
    # The openers of classes' bodies.
    classes: set[int] = field(default_factory=set)
    # Positions whose role is settled here, whatever they look like to the patterns for statements.
    roles: dict[int, int] = field(default_factory=dict)


def outline(tree: Tree, *, fragments: bool) -> Outline:
    """`fragments` says that sections are stray lines, which may come from anywhere and hold no whole function."""
    walker = _Walker(tree)
    if not fragments:
        walker.walk(Scope(0))
    walker.walk_local_classes()
    if fragments:
        walker.found.functions.clear()
        for found in _CONSTRUCTOR_ROW.finditer(tree.shape):
            if tree.name(found.start(1)) == tree.name(found.start(2)):
                walker.found.roles[found.start(2)] = DEF
                walker.found.parameters.append(found.end() - 1)
    walker.found.functions.sort(key=attrgetter("start"))
    return walker.found


class _Walker:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.shape, self.found = tree, tree.shape, Outline()
        self.pending: list[Scope] = []
        self.walked: set[int] = set()
        self.bases: dict[bytes, set[bytes]] = {}
        # What a body's opener adds to the names of classes inside; None within a macro's definition.
        self.prefixes: dict[int, str | None] = {0: ""}
        self.static_names: set[str] = set()

    def walk(self, scope: Scope) -> None:
        self.pending.append(scope)
        while self.pending:
            self._walk_scope(self.pending.pop())

    def walk_local_classes(self) -> None:
        """Outer groups come first, so the function around a class is known by the time the class is reached."""
        tree, end = self.tree, 0
        for key in _CLASS_KEY.finditer(self.shape):
            position = key.start()
            group = tree.group[position]
            if position >= end and group not in self.walked and self.shape[group] in b"{#":
                head = _HEAD.match(self.shape, position, tree.stop[group])
                assert head
                end = head.end()
                if self.shape[end] in b":}":
                    prefix = self._prefix_of(group)
                    known = len(self.found.functions)
                    end = self._class(Scope(group, prefix or "", True), position, end) or end
                    while self.pending:
                        self._walk_scope(self.pending.pop())
                    if prefix is None:
                        del self.found.functions[known:]

    def _prefix_of(self, group: int) -> str | None:
        path = []
        while group not in self.prefixes:
            path.append(group)
            if group < self.tree.size and self.shape[group] == ord("#"):
                self.prefixes[group] = None
            else:
                group = self.tree.group[self.tree.partner[group]]
        prefix = self.prefixes[group]
        self.prefixes.update(dict.fromkeys(path, prefix))
        return prefix

    def _walk_scope(self, scope: Scope) -> None:
        tree, shape, found = self.tree, self.shape, self.found
        self.walked.add(scope.opener)
        position, stop = scope.opener + 1, tree.stop[scope.opener]
        in_class = scope.class_name is not None
        while position < stop:
            common = _COMMON.match(shape, position, stop)
            assert common
            position, branch = common.end(), common.lastindex
            if branch == 4:
                if position < stop:
                    position = self._declaration(scope, position, stop)
            elif branch == 3:
                name = common.start(2)
                if tree.name(name).isupper() and common.end(1) - common.start(1) == 1:
                    position = self._declaration(scope, common.start(1), stop)
                else:
                    declarator = declarators.Declarator(common.end(1), name, name + 1, name + 2)
                    self._define(scope, common.start(1), declarator, position - 1, position - 1)
            elif branch == 2:
                name = common.start(2)
                if in_class or declarators.is_prototype(tree, common.start(1), name + 1):
                    found.roles[name] = DECL
                    found.prototypes.append(name + 1)
                    found.signatures.append(common.start(1))
                    if not in_class and shape[common.start(1)] == ord("S"):
                        self.static_names.add(scope.prefix + _decode(tree.name(name)))
                else:
                    found.roles[name] = DEF

    def _declaration(self, scope: Scope, start: int, stop: int) -> int:
        """Reads one declaration of any form, and returns the position after it."""
        tree, shape = self.tree, self.shape
        end = self._head_end(start, stop)
        ending = shape[end] if end < stop else ord(";")
        if ending == ord("}"):
            if namespace := _NAMESPACE.search(shape, start, end + 1):
                self._namespace(scope, namespace)
                return end + 1
            if shape[end - 2 : end] == b'x"':
                self._enter(scope._replace(opener=tree.partner[end]))
                return end + 1
        if ending in b":}" and (after := self._class(scope, start, end)):
            return after
        if ending == ord(":") and shape[end - 1] == ord("p"):
            return end + 1

        declarator = declarators.find_function(tree, start, end, scope.class_name, has_body=ending in b":}")
        if declarator is None:
            if ending == ord("}"):
                return self._braces_without_function(scope, start, end)
            return self._skip(end, stop) if ending == ord("=") and shape[end + 1] not in b"ke" else end + 1
        start = declarators.signature_start(tree, start, declarator)
        if other := declarators.alternative_signature(tree, start, declarator, scope.class_name):
            self.found.roles[other.name] = DEF if ending in b":}" else DECL
            (self.found.parameters if ending in b":}" else self.found.prototypes).append(other.parameters)
        if ending == ord(":"):
            last = _INITIALISERS_END.search(shape, end, stop)
            if not last or last[0] == b";":
                return last.end() if last else stop
            self._initialisers(scope, declarator, end, last.start())
            end = last.start()
        elif ending != ord("}"):
            body = declarators.old_style_body(tree, declarator, stop)
            if body is None:
                self._declare(scope, start, declarator, end)
                return self._skip(end, stop)
            self._old_style_parameters(declarator, body)
            end = body
        elif self._is_enum_macro(start, declarator, end):
            self.found.enums.append(end)
            return end + 1
        handlers = _HANDLERS.match(shape, end + 1, stop)
        assert handlers
        self._define(scope, start, declarator, end, handlers.end() - 1)
        return handlers.end()

    def _old_style_parameters(self, declarator: declarators.Declarator, body: int) -> None:
        tree = self.tree
        listed = range(*tree.inside(declarator.parameters), 2)
        names = {tree.name(position) for position in listed}
        declared = [position for position in range(declarator.after, body) if tree.name(position) in names]
        self.found.roles.update(dict.fromkeys([*listed, *declared], DEF))

    def _is_enum_macro(self, start: int, declarator: declarators.Declarator, body: int) -> bool:
        """`FLAGS_ENUM(Name) { A, B };`"""
        return (
            start == declarator.name
            and b"ENUM" in self.tree.name(start)
            and self.shape.find(b";", *self.tree.inside(body)) < 0
        )

    def _head_end(self, start: int, stop: int) -> int:
        """The first `;`, `=`, `:` or pair of braces, passing over those of a requires-expression."""
        while True:
            head = _HEAD.match(self.shape, start, stop)
            assert head
            end = head.end()
            requirement = _REQUIREMENT.search(self.shape, max(end - 2, start), min(end + 1, stop))
            if not requirement or self.shape[requirement.start() - 1] not in b"q&|":
                return end
            start = end + 1

    def _skip(self, position: int, stop: int) -> int:
        semicolon = self.shape.find(b";", position, stop)
        return stop if semicolon < 0 else semicolon + 1

    def _enter(self, scope: Scope) -> None:
        self.found.bodies.append(self.tree.partner[scope.opener])
        self.prefixes[scope.opener] = scope.prefix
        self.pending.append(scope)

    def _namespace(self, scope: Scope, head: re.Match[bytes]) -> None:
        first, end = head.span(1)
        names = [position for position in range(first, end) if self.shape[position] == ord("i")]
        if len(names) > 1 and b"Q" not in head[1]:
            names = [position for position in names if not is_macro_like(self.tree.name(position))][:1] or names[:1]
        self.found.roles.update(dict.fromkeys(names, DEF))
        prefix = _extend(scope.prefix, [self.tree.name(position) for position in names])
        self._enter(Scope(self.tree.partner[end], prefix, scope.file_local or not names))

    def _class(self, scope: Scope, start: int, end: int) -> int | None:
        """If a class or an enum is defined here, the position after its body."""
        tree, shape = self.tree, self.shape
        key = max(shape.rfind(b"k", start, end), shape.rfind(b"e", start, end))
        if key < 0:
            return None
        key -= shape[key - 1] == ord("e")
        head = _CLASS.match(shape, key, tree.stop[scope.opener])
        if not head:
            return None
        body = head.end() - 1
        if b">)" in head["names"] or b"))" in head["names"]:
            return None
        names = declarators.class_names(tree, *head.span("names"), body)
        if names is None:
            return None
        if names:
            self.found.roles[names[-1]] = DEF
        if shape[key] == ord("e"):
            self.found.enums.append(body)
            return body + 1
        spelled = [tree.name(position) for position in names]
        class_name = spelled[-1] if spelled else b""
        self.bases[class_name] = {tree.name(position) for position in range(*head.span("bases"))}
        self.found.classes.add(tree.partner[body])
        self._enter(Scope(tree.partner[body], _extend(scope.prefix, spelled), scope.file_local, class_name))
        return body + 1

    def _braces_without_function(self, scope: Scope, start: int, end: int) -> int:
        """An initialiser, unless the braces stand alone or after a bare macro: then they may hold declarations."""
        opener = self.tree.partner[end]
        if self.shape[end + 1] not in b";," and bytes(self.shape[start:end]) in (b"", b"i"):
            self._enter(scope._replace(opener=opener))
        return end + 1

    def _declare(self, scope: Scope, start: int, declarator: declarators.Declarator, end: int) -> None:
        tree, shape = self.tree, self.shape
        if b"y" in shape[start : declarator.first]:
            role = DEF
        elif not declarators.is_declared(tree, start, declarator, scope.class_name):
            return
        elif shape[end : end + 2] == b"=D":
            role = DEF
        elif scope.class_name is None and not declarators.is_prototype(tree, start, declarator.parameters):
            self.found.roles[declarator.name] = DEF
            return
        else:
            role = DECL
            if scope.class_name is None and b"S" in shape[start : declarator.first]:
                self.static_names.add(scope.prefix + _decode(tree.name(declarator.name)))
        self.found.roles[declarator.name] = role
        (self.found.parameters if shape[end : end + 2] == b"=D" else self.found.prototypes).append(
            declarator.parameters
        )

    def _initialisers(self, scope: Scope, constructor: declarators.Declarator, colon: int, body: int) -> None:
        """A member is written and a base is called. Out of sight of the class, the first may be either."""
        tree = self.tree
        class_name = tree.name(constructor.name)
        bases = self.bases.get(class_name)
        for found in _INITIALISER.finditer(self.shape, colon, body):
            position = found.start(2)
            name = tree.name(position)
            if found[1] or found[3] or name == class_name or (bases and name in bases):
                role = CALL
            elif bases is not None or found.start() > colon or name[:1].islower() or name.endswith(b"_"):
                role = WRITE
            else:
                role = WRITE if tree.name(tree.partner[position + 1] + 1) == name else USE
            self.found.roles[position] = role

    def _define(self, scope: Scope, start: int, declarator: declarators.Declarator, body: int, last: int) -> None:
        tree, shape, found = self.tree, self.shape, self.found
        first, position, parameters, _ = declarator
        spelled = tree.name(position)
        name_start = tree.offset[position]
        name_end = name_start + len(spelled)
        prefix = scope.prefix
        if first + 2 == position and shape.startswith(b"iQi", first):
            prefix = _qualify(prefix, [tree.name(first)])
        elif first < position or shape[position] != IDENTIFIER or spelled.isupper():
            qualifiers, spelled, position, name_start, name_end = declarators.spell(tree, declarator)
            if qualifiers:
                prefix = _qualify("" if shape[first] == ord("Q") else prefix, qualifiers)
        if position == declarator.name:
            found.parameters.append(parameters)
        found.roles[position] = DEF
        name = spelled.decode(errors="replace")
        qualified = prefix + name
        file_local = scope.file_local or (
            scope.class_name is None and (shape.find(b"S", start, first) >= 0 or qualified in self.static_names)
        )
        found.bodies.append(body)
        found.signatures.append(start)
        self.prefixes[tree.partner[body]] = qualified + "::" if len(qualified) < _LONGEST_PREFIX else prefix
        begin = found.body_starts[tree.partner[body]] = tree.offset[tree.partner[start] or start]
        found.functions.append(
            Function(name, qualified, begin, tree.offset[last] + 1, name_start, name_end, file_local)
        )


def _decode(name: bytes) -> str:
    return name.decode(errors="replace")


def _extend(prefix: str, names: list[bytes]) -> str:
    if not names or len(prefix) > _LONGEST_PREFIX:
        return prefix
    return prefix + _decode(b"::".join(names))[:_LONGEST_PREFIX] + "::"


def _qualify(prefix: str, qualifiers: list[bytes]) -> str:
    """Inside `namespace llvm`, both `A::f` and `llvm::A::f` are `llvm::A::f`."""
    if len(qualifiers) > 1 or prefix.count("::") > 1:
        repeated = f"::{prefix}".rfind(f"::{_decode(qualifiers[0])}::")
        # In `namespace Foo`, `Foo::f` belongs to a class named after its namespace.
        if repeated >= 0 and (len(qualifiers) > 1 or repeated + len(qualifiers[0]) + 2 < len(prefix)):
            prefix = prefix[:repeated]
    return _extend(prefix, qualifiers)
