"""Values as `llvm-tblgen --print-records` prints them."""

from refscope.languages.tablegen.bits import FieldBit, OpenBits, Unfolded, split
from refscope.languages.tablegen.outline import NAME
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import ANONYMOUS, LONGEST_VALUE, Bits, Code, Dag, EvaluationError, Value

IS_ANONYMOUS = "it names an anonymous record, whose number only llvm-tblgen knows"
IS_UNFOLDED = "llvm-tblgen prints an unset bit of it as the expression that chose it"
_DEEPEST_INSTANCE = 3


class Printer:
    """Prints one value. Where the text is not llvm-tblgen's, `doubt` says why, and the text stays as near as it can.

    An instance of a class is then written `Class<arguments>`.
    """

    def __init__(self) -> None:
        self.doubt = ""
        self._room = LONGEST_VALUE
        self._depth = 0

    def text(self, value: Value) -> str:
        if type(value) is list:
            return self._counted("[") + ", ".join(map(self.text, value)) + "]"
        if type(value) is Dag:
            return self._dag(value)
        if isinstance(value, Bits | OpenBits):
            return "{ " + ", ".join(map(self.text, reversed(split(value)))) + " }"
        if isinstance(value, LazyRecord):
            return self._record(value)
        if isinstance(value, str):
            return self._name(f"[{{{value}}}]" if type(value) is Code else f'"{value}"')
        if type(value) is FieldBit:
            return self._counted(value.field if value.index is None else f"{value.field}{{{value.index}}}")
        if value is Unfolded.BIT:
            self.doubt = IS_UNFOLDED
        return self._counted(str(int(value)) if isinstance(value, int) else "?")

    def _counted(self, piece: str) -> str:
        """Values share their parts, so a small one may have a huge text."""
        self._room -= len(piece) + len(", ")
        if self._room < 0:
            raise EvaluationError(f"its text would be longer than {LONGEST_VALUE:,} characters")
        return piece

    def _name(self, text: str) -> str:
        if ANONYMOUS in text:
            self.doubt = IS_ANONYMOUS
        return self._counted(text.replace(ANONYMOUS, "anonymous"))

    def _dag(self, dag: Dag) -> str:
        head = self.text(dag.operator) + ("" if dag.operator_name is None else f":{dag.operator_name}")
        arguments = [
            self.text(argument) + ("" if name is None else self._name(f":${name}"))
            for argument, name in zip(dag.arguments, dag.names, strict=True)
        ]
        return f"({head} {', '.join(arguments)})" if arguments else f"({head})"

    def _record(self, record: LazyRecord) -> str:
        if not record.layer:
            self.doubt = f"{record.name} is unknown"
        if not record.layer or not (call := record.layer.frame.call) or record.layer.frame.record is not record:
            return self._name(record.name)
        self.doubt = IS_ANONYMOUS
        given = [each for each in record.layer.definition.scope.variables.values() if each is not NAME]
        given = [each for each in given if call.argument(each)]
        if given and self._depth == _DEEPEST_INSTANCE:
            return self._counted(f"{call.name}<...>")
        self._depth += 1
        arguments = [
            ("" if each.index == place else f"{each.name} = ") + self.text(record.layer.frame[each])
            for place, each in enumerate(given)
        ]
        self._depth -= 1
        return f"{self._counted(call.name)}<{', '.join(arguments)}>"


def represent(value: Value) -> str:
    """`!repr`."""
    if isinstance(value, LazyRecord):
        raise EvaluationError("!repr of a record is not supported")
    printer = Printer()
    text = printer.text(value)
    if printer.doubt:
        raise EvaluationError(printer.doubt)
    return text
