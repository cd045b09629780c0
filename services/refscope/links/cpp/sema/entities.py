"""What declarations declare. An entity is made once for each declaration, and outlives the file that is resolved."""

from typing import Final

from refscope.index.symbols import Symbol
from refscope.languages.cpp.syntax import tokens as t
from refscope.languages.cpp.syntax.nodes import (
    Alias,
    Class,
    Declared,
    Enum,
    Enumerator,
    Function,
    Name,
    Namespace,
    Node,
    Using,
    Variable,
)
from refscope.languages.cpp.syntax.tokens import Token
from refscope.links.cpp.sema.files import File

# The kinds up to TEMPLATE_PARAMETER may stand before a `::`.
NAMESPACE: Final = 0
NAMESPACE_ALIAS: Final = 1
CLASS: Final = 2
ENUM: Final = 3
ALIAS: Final = 4
TEMPLATE_PARAMETER: Final = 5
FUNCTION: Final = 6
VARIABLE: Final = 7
ENUMERATOR: Final = 8
LOCAL: Final = 9
USING: Final = 10

# Members that no name finds are kept under these keys.
CONSTRUCTORS: Final = "("
DESTRUCTOR: Final = "~"
CONVERSIONS: Final = "operator"
DIRECTIVES: Final = "using namespace"
FRIEND: Final = "friend "

_NO_NAMES: Final[list[str]] = []


class Table:
    """The members of a class or an enum, or those that all files have given a namespace."""

    def __init__(self) -> None:
        self.members: dict[str, list[Entity]] = {}
        self.namespaces: dict[str, Table] = {}
        self.fields: list[Entity] = []
        self.has_friends = False


class Entity:
    """`key` is the name under which it is found, and `file` the header or main file that brings it into sight."""

    def __init__(self, kind: int, key: str, node: Node, token: Token, file: File, owner: Table) -> None:
        self.kind = kind
        self.key = key
        self.node = node
        self.token = token
        self.file = file
        self.owner = owner
        # The number of the file that is said to declare it.
        self.home = token.file
        # A namespace's members, or those of a class or an enum that is defined here.
        self.table: Table | None = None
        # An enumerator's enum.
        self.enum: Entity | None = None
        # Its place among the functions of its name in its file.
        self.overload = 0
        # For a declaration that stands outside the scope that it belongs to: the namespaces around it.
        self.around = _NO_NAMES
        # Its stored form as it was last worked out, and the qualifier that it then had.
        self.symbol: Symbol | None = None
        self.prefix = ""


class Declarations:
    """The global namespace, and the classes that are not found by their names alone."""

    def __init__(self) -> None:
        self.table = Table()
        # By name: specializations, and definitions such as `class A::B {}`. Each is matched up when it is needed.
        self.detached: dict[str, list[Entity]] = {}

    def drop_forgotten(self) -> None:
        """Takes out what was declared by files that no longer count as declared."""
        dropped: list[Table] = []
        _keep_declared(self.detached, dropped)
        namespaces = [self.table]
        while namespaces:
            table = namespaces.pop()
            _keep_declared(table.members, dropped)
            namespaces += table.namespaces.values()
        # Every table lies in a cycle with its members, which only emptying it breaks.
        while dropped:
            table = dropped.pop()
            _take_tables(table.members, dropped)
            table.namespaces.clear()
            table.fields.clear()


def _keep_declared(members: dict[str, list[Entity]], dropped: list[Table]) -> None:
    emptied: list[str] = []
    for key, entities in members.items():
        count = 0
        for entity in entities:
            if entity.file.is_declared:
                entities[count] = entity
                count += 1
            elif entity.table is not None and entity.kind != NAMESPACE:
                dropped.append(entity.table)
        if not count:
            emptied.append(key)
        elif count < len(entities):
            del entities[count:]
    for key in emptied:
        del members[key]


def _take_tables(members: dict[str, list[Entity]], tables: list[Table]) -> None:
    for entities in members.values():
        for entity in entities:
            if entity.table is not None:
                tables.append(entity.table)
    members.clear()


def key_of(declared: Declared) -> str:
    name = declared.name
    if name is None:
        return f"<{id(declared)}>"
    return DESTRUCTOR if name.is_destructor else name.text


def is_detached(name: Name | None) -> bool:
    return name is not None and (name.qualifier is not None or name.is_global or name.arguments is not None)


class Declarer:
    """Enters one file's declarations into tables. It looks nothing up, so the order of files does not matter."""

    def __init__(self, declarations: Declarations, file: File, sites: dict[Token, Token]) -> None:
        self.declarations, self.file, self._sites = declarations, file, sites
        self._overloads: dict[tuple[Table, str, int], int] = {}
        # A template and its specializations have one name, so their overloads are counted in the first one's table.
        self._first_tables: dict[tuple[Table, str], Table] = {}
        self._counted_in: dict[Table, Table] = {}
        self._around: list[str] = []
        self.entities: dict[Node, Entity] = {}
        # The lists of the shared tables that were added to.
        self._extended: list[list[Entity]] = []

    def withdraw(self) -> None:
        """Takes a main file's declarations out again."""
        for entities in self._extended:
            entities.pop()
        # Entities lie in cycles. Let go of the syntax tree, which is then freed at once.
        nothing = Node()
        for entity in self.entities.values():
            entity.node = nothing

    def declare_all(self, members: list[Node], table: Table, class_name: str | None) -> None:
        """`class_name` is None outside classes."""
        for member in members:
            if isinstance(member, Function):
                self._function(member, table, class_name)
            elif isinstance(member, Variable):
                if member.name is not None and not is_detached(member.name):
                    variable = self._add(VARIABLE, member.name.text, member, member.name.token, table)
                    if class_name is not None and not member.type.specifiers.is_static:
                        table.fields.append(variable)
            elif isinstance(member, Class):
                self._class(member, table, class_name)
            elif isinstance(member, Enum):
                self._enum(member, table)
            elif isinstance(member, Alias) and member.name is not None:
                self._add(ALIAS, member.name.text, member, member.name.token, table)
            elif isinstance(member, Using):
                name = member.name
                is_constructor = name.qualifier is not None and name.qualifier.text == name.text
                key = DIRECTIVES if member.is_directive else name.text
                if class_name is not None and is_constructor:
                    key = CONSTRUCTORS
                self._add(USING, key, member, name.token, table).around = self._around
            elif isinstance(member, Namespace):
                self._namespace(member, table)

    def _add(self, kind: int, key: str, node: Node, token: Token, table: Table) -> Entity:
        entity = self._make(kind, key, node, token, table)
        self._append(table.members, key, entity)
        return entity

    def _make(self, kind: int, key: str, node: Node, token: Token, table: Table) -> Entity:
        entity = self.entities[node] = Entity(kind, key, node, token, self.file, table)
        entity.home = self._sites.get(token, token).file
        return entity

    def _append(self, lists: dict[str, list[Entity]], key: str, entity: Entity) -> None:
        entities = lists.get(key)
        if entities is None:
            entities = lists[key] = []
        entities.append(entity)
        self._extended.append(entities)

    def _function(self, function: Function, table: Table, class_name: str | None) -> None:
        name = function.name
        if name is None or is_detached(name) or function.macro_arguments is not None:
            return
        specifiers, key = function.returns.specifiers, key_of(function)
        if specifiers.is_friend:
            key, table.has_friends = FRIEND + key, True
        elif key == class_name:
            key = CONSTRUCTORS
        elif not specifiers.has_type and name.token.kind == t.NAME and not name.is_destructor:
            # A deduction guide, or the call of a macro.
            if function.body is None:
                return
        entity = self._add(FUNCTION, key, function, name.token, table)
        counter = self._counted_in.get(table, table), key, entity.home
        entity.overload = self._overloads.get(counter, 0)
        self._overloads[counter] = entity.overload + 1

    def _class(self, definition: Class, table: Table, class_name: str | None) -> None:
        name = definition.name
        if definition.is_anonymous:
            self.declare_all(definition.members or [], table, class_name)
            return
        entity = self._make(
            CLASS, key_of(definition), definition, definition.first if name is None else name.token, table
        )
        entity.around = self._around
        if not is_detached(name):
            self._append(table.members, entity.key, entity)
        elif definition.members is not None:
            # One that stands in a class is only ever looked for there.
            self._append(self.declarations.detached if class_name is None else table.members, "::" + entity.key, entity)
        if definition.members is not None:
            entity.table = Table()
            namesakes = self._counted_in.get(table, table), entity.key
            self._counted_in[entity.table] = self._first_tables.setdefault(namesakes, entity.table)
            self.declare_all(definition.members, entity.table, entity.key)

    def _enum(self, enum: Enum, table: Table) -> None:
        entity = self._add(ENUM, key_of(enum), enum, enum.first if enum.name is None else enum.name.token, table)
        if enum.members is None:
            return
        entity.table = inside = Table()
        for member in enum.members:
            if isinstance(member, Enumerator):
                enumerator = self._make(ENUMERATOR, member.first.text, member, member.first, inside)
                enumerator.enum = entity
                inside.members[enumerator.key] = [enumerator]
                if not enum.is_scoped:
                    self._append(table.members, enumerator.key, enumerator)

    def _namespace(self, namespace: Namespace, table: Table) -> None:
        """An anonymous or inline namespace is one with the namespace around it."""
        name, around = namespace.name, self._around
        if name is not None and namespace.target is not None:
            self._add(NAMESPACE_ALIAS, name.text, namespace, name.token, table)
            return
        for part in [] if name is None else name.parts():
            entity = self._add(NAMESPACE, part.text, part, part.token, table)
            if not namespace.is_inline:
                if part.text not in table.namespaces:
                    table.namespaces[part.text] = Table()
                table, self._around = table.namespaces[part.text], [*self._around, part.text]
            entity.table = table
        self.declare_all(namespace.members, table, None)
        self._around = around
