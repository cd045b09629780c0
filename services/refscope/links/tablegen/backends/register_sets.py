"""The operators on sets of registers, as far as the names of register tuples need them."""

from itertools import zip_longest

from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import Dag, EvaluationError, Value
from refscope.links.tablegen.backends.inputs import Input
from refscope.links.tablegen.backends.text import (
    joined,
)

_LARGEST_SET = 1 << 16


class RegisterSets:
    def __init__(self, given: Input) -> None:
        self._charged = given.charged
        self._known: dict[LazyRecord, list[str]] = {}

    def members(self, value: Value) -> list[str]:
        """The registers' names in order, each once. A tuple is named after its parts, as in `D0_D1`."""
        if isinstance(value, LazyRecord):
            if value not in self._known:
                self._known[value] = self._of_record(value)
            return self._charged(self._known[value])
        names = self._of_operation(value) if isinstance(value, Dag) else joined(map(self.members, value))
        if len(names) > _LARGEST_SET:
            raise EvaluationError("a set of registers is too large")
        return list(dict.fromkeys(self._charged(names)))

    def _of_record(self, record: LazyRecord) -> list[str]:
        if record.is_a("RegisterClass"):
            return self.members(record.field("MemberList"))
        if record.is_a("RegisterTuples"):
            rows = zip(*map(self.members, record.field("SubRegs")), strict=False)
            return ["_".join(map(self._charged, row)) for row in rows]
        return [record.name]

    def _of_operation(self, dag: Dag) -> list[str]:
        match dag.operator.name, dag.arguments:
            case "add", sets:
                return self.members(sets)
            case "interleave", sets:
                return [name for row in zip_longest(*map(self.members, sets)) for name in row if name]
            case "sub", [first, *others]:
                unwanted = set(self.members(others))
                return [name for name in self.members(first) if name not in unwanted]
            case "and", [first, second]:
                wanted = set(self.members(second))
                return [name for name in self.members(first) if name in wanted]
            case "sequence", [str(pattern), int(first), int(last), *stride]:
                step = (stride[0] if stride else 1) * (1 if first <= last else -1)
                numbers = range(first, last + (1 if first <= last else -1), step)[: _LARGEST_SET + 1]
                return [pattern.replace("%u", str(number), 1) for number in numbers]
            case operator, [first, int(count)]:
                return _cut(operator, self.members(first), count)
        raise EvaluationError("a set of registers is malformed")


def _cut(operator: str, names: list[str], count: int) -> list[str]:
    if operator in ("rotl", "rotr"):
        start = (count if operator == "rotl" else -count) % max(len(names), 1)
        return names[start:] + names[:start]
    return names[{"shl": slice(count, None), "trunc": slice(count), "decimate": slice(None, None, count)}[operator]]
