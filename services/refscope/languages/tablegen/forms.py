"""What each form of expression means. Every function here returns one that evaluates the form in a frame."""

from collections.abc import Callable

from refscope.languages.tablegen import bits
from refscope.languages.tablegen.bits import OpenBits
from refscope.languages.tablegen.operators import OPERATORS, to_string
from refscope.languages.tablegen.outline import LexicalScope, SourceText, VariableDeclaration
from refscope.languages.tablegen.records import Frame, LazyRecord
from refscope.languages.tablegen.values import (
    Code,
    Dag,
    EvaluationError,
    Value,
    checked_length,
    join_lists,
    join_strings,
)

Evaluate = Callable[[Frame], Value]
# One number or list of numbers, or the two ends of a range.
RangePiece = tuple[Evaluate, Evaluate | None]

_CHARACTERS_PER_STEP = 32
_ITEMS_PER_STEP = 2
_BITS_PER_STEP = 8
_SIZED = frozenset({str, Code, list, Dag})
_PLAIN_TYPES = {"string": str, "code": str, "int": int, "bit": int, "bits": int, "list": list, "dag": Dag}


def constant(value: Value) -> Evaluate:
    return lambda frame: value


def identifier(name: str, scope: LexicalScope, offset: int, is_name: bool) -> Evaluate:
    """In a record's name and after `#` (`is_name`), a word that is no local variable or field stands for itself."""
    found = scope.find(name, offset)
    definition = scope.record
    otherwise: Evaluate
    if found:
        variable = found[0]
        otherwise = lambda frame: frame[variable]  # noqa: E731
        # A field hides template arguments and outer variables, but not the variables of its own body.
        if not scope.in_body or found[1].in_body:
            return otherwise
    else:
        otherwise = constant(name) if is_name else lambda frame: frame.evaluator.constant(name)
    if definition is None:
        return otherwise
    own = definition.body.fields.get(name) if scope.in_body else None
    is_own = own is not None and own.offset < offset

    def field_or_other(frame: Frame) -> Value:
        if frame.record and (is_own or frame.evaluator.hierarchy.is_inherited(definition, name, offset)):
            return frame.record.own_field(name)
        return otherwise(frame)

    return field_or_other


def _charge_for(value: Value, frame: Frame) -> Value:
    """Spends steps in proportion to the value's size, and returns it."""
    kind = type(value)
    if kind is str or kind is Code:
        if len(value) > _CHARACTERS_PER_STEP:
            frame.evaluator.spend(len(value) // _CHARACTERS_PER_STEP)
    elif kind is list or kind is Dag:
        frame.evaluator.spend(len(value if kind is list else value.arguments) // _ITEMS_PER_STEP)
    return value


def _relied_on(value: Value, frame: Frame) -> Value:
    """An unknown word may be a defvar in a file that is missing, so not even its name is certain."""
    if type(value) is LazyRecord and not value.layer:
        frame.evaluator.guess_past(value.name)
    return value


def paste(first: Evaluate, as_names: list[Evaluate], as_values: list[Evaluate]) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        head = first(frame)
        if type(head) is list:
            return _charge_for(join_lists(head, *(operand(frame) for operand in as_values)), frame)
        parts = [head, *[part(frame) for part in as_names]]
        texts = [part if type(part) is str else to_string(_relied_on(part, frame)) for part in parts]
        return _charge_for(join_strings(texts), frame)

    return evaluate


def field(record: Evaluate, name: str) -> Evaluate:
    return lambda frame: record(frame).field(name)


def list_of(items: list[Evaluate]) -> Evaluate:
    return lambda frame: [item(frame) for item in items]


def dag(head: Evaluate, arguments: list[Evaluate], names: list[str | None], head_name: str | None) -> Evaluate:
    return lambda frame: Dag(head(frame), [argument(frame) for argument in arguments], names, head_name)


def numbers(pieces: list[RangePiece]) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        found: list[Value] = []
        for first, last in pieces:
            start = first(frame)
            if last:
                end = last(frame)
                checked_length(len(found) + abs(end - start))
                found += range(start, end + 1) if start <= end else range(start, end - 1, -1)
            else:
                found += start if isinstance(start, list) else [start]
                checked_length(len(found))
        return _charge_for(found, frame)

    return evaluate


def elements(items: Evaluate, indexes: Evaluate) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        whole, wanted = items(frame), indexes(frame)
        return [whole[index] for index in wanted] if isinstance(wanted, list) else whole[wanted]

    return evaluate


def bits_of(parts: Evaluate) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        found: list[bits.Bit] = []
        for part in reversed(parts(frame)):
            found += bits.split(part)
            if len(found) > bits.WIDEST:
                break
        frame.evaluator.spend(len(found) // _BITS_PER_STEP)
        return bits.joined(found)

    return evaluate


def bit_slice(number: Evaluate, positions: Evaluate) -> Evaluate:
    return lambda frame: bits.picked(number(frame), positions(frame))


def first_true(clauses: list[tuple[Evaluate, Evaluate]]) -> Evaluate:
    """`!if` and `!cond`."""

    def evaluate(frame: Frame) -> Value:
        record = frame.record
        reads = record.own_reads if record else 0
        for condition, value in clauses:
            if is_true(condition(frame)):
                if not record or record.own_reads == reads:
                    return value(frame)
                return _chosen_by_a_field(value(frame), record)
        raise EvaluationError("no condition of a !cond holds")

    return evaluate


def _chosen_by_a_field(value: Value, record: LazyRecord) -> Value:
    """llvm-tblgen reads a record's own fields last, and by then keeps the expression of any bit that is unset."""
    if value is None or (type(value) is OpenBits and (value.is_whole_field or None in value.bits)):
        record.unfolded += 1
    return value


def switch(key: Evaluate, cases: list[tuple[Evaluate, Evaluate]], default: Evaluate) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        wanted = key(frame)
        return next((value for case, value in cases if OPERATORS["eq"](wanted, case(frame))), default)(frame)

    return evaluate


def is_true(value: Value) -> bool:
    if isinstance(value, int):
        return value != 0
    raise EvaluationError(
        f"{value.name} is unknown" if isinstance(value, LazyRecord) and value.name else "a condition is no number"
    )


def operation(name: str, operands: list[Evaluate]) -> Evaluate:
    def unknown(*_: Value) -> Value:
        raise EvaluationError(f"the operator !{name} is not supported")

    function = OPERATORS.get(name, unknown)

    def evaluate(frame: Frame) -> Value:
        values = [operand(frame) for operand in operands]
        result = function(*values)
        for value in (*values, result):
            if type(value) in _SIZED:
                _charge_for(value, frame)
            elif type(value) is LazyRecord:
                _relied_on(value, frame)
        return result

    return evaluate


def cast(written_type: str, operand: Evaluate) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        value, type_name = operand(frame), frame.evaluator.type_named(written_type)
        if type_name in ("string", "code"):
            return to_string(_relied_on(value, frame))
        if type_name.partition("<")[0] in _PLAIN_TYPES or not isinstance(value, str):
            return frame.evaluator.converted(value, type_name)
        return frame.evaluator.record(value) or LazyRecord(value, None)

    return evaluate


def is_a(written_type: str, operand: Evaluate) -> Evaluate:
    def evaluate(frame: Frame) -> Value:
        return _has_type(operand(frame), written_type, frame)

    return evaluate


def _has_type(value: Value, written_type: str, frame: Frame) -> bool:
    type_name = frame.evaluator.type_named(written_type)
    if plain := _PLAIN_TYPES.get(type_name.partition("<")[0]):
        return isinstance(_relied_on(value, frame), plain)
    if not isinstance(value, LazyRecord):
        return False
    if value.is_a(type_name):
        return True
    if value.layer and (unknown := frame.evaluator.hierarchy.of(value.layer.definition).unknown_parent):
        frame.evaluator.guess_past(f"the class {unknown}")
    return False


def dag_argument(written_type: str, *operands: Evaluate) -> Evaluate:
    """`!getdagarg`, which gives `?` for an argument of another type."""
    argument = operation("getdagarg", list(operands))

    def evaluate(frame: Frame) -> Value:
        value = argument(frame)
        return value if _has_type(value, written_type, frame) else None

    return evaluate


def exists(type_name: str, operand: Evaluate, source: SourceText, offset: int) -> Evaluate:
    """A record counts only if it is made before the top-level statement that leads to this expression."""

    def earlier_record(frame: Frame) -> LazyRecord | None:
        record, asked_at = frame.evaluator.record(operand(frame)), (source, offset)
        outer: Frame | None = frame
        while outer is not None:
            asked_at = (outer.call.scope.source, outer.call.start) if outer.call else asked_at
            outer = outer.caller if outer.call else outer.parent
        return record if record and frame.evaluator.precedes(record, *asked_at) else None

    return is_a(type_name, earlier_record)


class Loop:
    """The body of `!foreach`, `!filter`, `!sort` or `!foldl`, which begins at `start` and costs `steps` a time."""

    def __init__(self, variables: list[VariableDeclaration], body: Evaluate, start: int, steps: int) -> None:
        self._variables, self._body, self._start, self._steps = variables, body, start, steps

    def _iteration(self, outer: Frame, *values: Value) -> Value:
        outer.evaluator.spend(self._steps)
        frame = Frame(outer.evaluator, outer.record, outer, self._start)
        frame.update(zip(self._variables, values, strict=True))
        return self._body(frame)

    def map(self, sequence: Evaluate) -> Evaluate:
        def mapped(value: Value, frame: Frame) -> Value:
            if not isinstance(value, Dag):
                return self._iteration(frame, value)
            arguments = [mapped(each, frame) for each in value.arguments]
            return Dag(mapped(value.operator, frame), arguments, value.names, value.operator_name)

        def evaluate(frame: Frame) -> Value:
            items = sequence(frame)
            return mapped(items, frame) if isinstance(items, Dag) else [self._iteration(frame, item) for item in items]

        return evaluate

    def filter(self, sequence: Evaluate) -> Evaluate:
        return lambda frame: [item for item in sequence(frame) if is_true(self._iteration(frame, item))]

    def sort(self, sequence: Evaluate) -> Evaluate:
        return lambda frame: sorted(sequence(frame), key=lambda item: self._iteration(frame, item))

    def fold(self, initial: Evaluate, sequence: Evaluate) -> Evaluate:
        def evaluate(frame: Frame) -> Value:
            total = initial(frame)
            for item in sequence(frame):
                total = self._iteration(frame, total, item)
            return total

        return evaluate
