"""The bang operators that need no more than the values of their operands."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from refscope.languages.tablegen.bits import FieldBit
from refscope.languages.tablegen.conversions import WORD, signed
from refscope.languages.tablegen.printing import represent
from refscope.languages.tablegen.records import LazyRecord
from refscope.languages.tablegen.values import (
    LONGEST_VALUE,
    Code,
    Dag,
    EvaluationError,
    Value,
    checked_length,
    join_dags,
    join_lists,
    join_strings,
)

_COMPARABLE = (int, str, LazyRecord)


def to_string(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, LazyRecord):
        return value.name
    if isinstance(value, int):
        return str(signed(value))
    raise EvaluationError("a name holds a value that is no string, number or record")


def _folded(combine: Callable[[int, int], int]) -> Callable[..., int]:
    return lambda *numbers: reduce(lambda left, right: signed(combine(left, right)), map(operator.index, numbers))


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _compared(compare: Callable[[Value, Value], bool]) -> Callable[[Value, Value], bool]:
    def checked(left: Value, right: Value) -> bool:
        if not isinstance(left, _COMPARABLE) or not isinstance(right, _COMPARABLE):
            raise EvaluationError("a value that is no number, string or record is compared")
        return compare(left, right)

    return checked


def _size(value: Value) -> int:
    return len(value.arguments if isinstance(value, Dag) else value)


def _range(*bounds: Value) -> list[int]:
    numbers = range(len(bounds[0])) if isinstance(bounds[0], list) else range(*bounds)
    checked_length(len(numbers))
    return list(numbers)


def _substitute(old: Value, new: Value, value: Value) -> Value:
    if not isinstance(value, str) or not isinstance(old, str):
        return new if value is old else value
    checked_length(len(value) + value.count(old) * len(new))
    return value.replace(old, new) if old else value


def _interleave(items: list[Value], separator: str) -> str:
    """As in llvm-tblgen, the first item has no say in whether the result is code."""
    text = str(join_strings(list(map(to_string, items)), separator))
    return Code(text) if Code in map(type, items[1:]) else text


def _remove(items: list[Value], unwanted: list[Value]) -> list[Value]:
    dropped = set(unwanted)
    return [item for item in items if item not in dropped]


def _make_dag(head: Value, arguments: list[Value] | None, names: list[str | None] | None) -> Dag:
    size = len(arguments or names or ())
    return Dag(head, arguments or [None] * size, names or [None] * size)


def _dag_index(dag: Dag, key: int | str) -> int:
    return dag.names.index(key) if isinstance(key, str) else key


def _replaced(items: list[Value], index: int, value: Value) -> list[Value]:
    return [*items[:index], value, *items[index + 1 :]]


def _matches(text: str, pattern: str) -> bool:
    import re2

    try:
        return re2.search(pattern, text) is not None
    except re2.error:
        raise EvaluationError("!match has a malformed pattern") from None


OPERATORS: dict[str, Callable[..., Value]] = {
    "add": _folded(operator.add),
    "sub": _folded(operator.sub),
    "mul": _folded(operator.mul),
    "div": _folded(_divide),
    "and": _folded(operator.and_),
    "or": _folded(operator.or_),
    "xor": _folded(operator.xor),
    "shl": _folded(lambda number, count: number << count % 64),
    "sra": _folded(lambda number, count: number >> count % 64),
    "srl": _folded(lambda number, count: number % WORD >> count % 64),
    "not": lambda number: not operator.index(number),
    "logtwo": lambda number: number.bit_length() - 1,
    **{name: _compared(getattr(operator, name)) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "initialized": lambda value: value is not None and type(value) is not FieldBit,
    "repr": represent,
    "size": _size,
    "empty": lambda value: not _size(value),
    "head": lambda items: items[0],
    "tail": lambda items: items[1:],
    "range": _range,
    "listconcat": join_lists,
    "listflatten": lambda items: join_lists(*(item if isinstance(item, list) else [item] for item in items)),
    "listsplat": lambda item, count: [item] * checked_length(count),
    "listremove": _remove,
    "strconcat": lambda *strings: join_strings(list(strings)),
    "interleave": _interleave,
    "subst": _substitute,
    "substr": lambda text, start, length=LONGEST_VALUE: type(text)(text[start : start + length]),
    "find": lambda text, wanted, start=0: text.find(wanted, start),
    "match": _matches,
    # Strings hold bytes as Latin-1, and only ASCII letters change case.
    "tolower": lambda text: text.encode("latin-1").lower().decode("latin-1"),
    "toupper": lambda text: text.encode("latin-1").upper().decode("latin-1"),
    "dag": _make_dag,
    "con": join_dags,
    "getdagop": lambda dag: dag.operator,
    "setdagop": lambda dag, head: Dag(head, dag.arguments, dag.names),
    "getdagopname": lambda dag: dag.operator_name,
    "setdagopname": lambda dag, name: replace(dag, operator_name=name),
    "getdagarg": lambda dag, key: dag.arguments[_dag_index(dag, key)],
    "getdagname": lambda dag, index: dag.names[index],
    "setdagarg": lambda dag, key, new: replace(dag, arguments=_replaced(dag.arguments, _dag_index(dag, key), new)),
    "setdagname": lambda dag, key, new: replace(dag, names=_replaced(dag.names, _dag_index(dag, key), new)),
}
OPERATORS["getop"], OPERATORS["setop"] = OPERATORS["getdagop"], OPERATORS["setdagop"]
