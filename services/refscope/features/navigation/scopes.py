"""Names that mean something only in one file or function: values, labels, template arguments, FileCheck's variables."""

from bisect import bisect_right

from refscope.features.navigation.cursor import Cursor, Written
from refscope.features.navigation.marks import Mark
from refscope.features.navigation.occurrences import InFile, Occurrence
from refscope.features.navigation.spots import spots_at
from refscope.features.navigation.subject import Subject
from refscope.features.source_view import SourceView
from refscope.index.analysis import CHECK, DECL, DEF, RUN
from refscope.index.arrays import COLUMN_BITS, Bools


class Scoped(Subject):
    def __init__(self, source: SourceView, written: Written, marks: list[Mark]) -> None:
        super().__init__(source, written.name, (written.start, written.end))
        self._marks = marks
        self.defined = [mark for mark in marks if mark.role == DEF] or [mark for mark in marks if mark.role == DECL]

    def definitions(self) -> list[Mark]:
        return self.defined

    def references(self) -> list[Mark]:
        return self._marks


def scoped(source: SourceView, cursor: Cursor, written: Written, role: int, found: InFile) -> Scoped | None:
    """`found` has the name's occurrences in the file. None if it may mean something outside that."""
    language, function = cursor.file.stored.language, cursor.function(written)
    position = (cursor.line + 1 << COLUMN_BITS) - 1 if written.position is None else written.position
    marks = _of_check_variable(found, position)
    if not marks and role != RUN and language in ("llvm", "mir", "mlir"):
        marks = _of_value(written, found, position, function, is_reused=language == "mlir")
    if not marks and role not in (RUN, CHECK) and language == "tablegen":
        marks = _of_argument(written, found, position, function)
    return Scoped(source, written, marks) if marks else None


def _of_check_variable(in_file: InFile, position: int) -> list[Mark]:
    here = in_file.at(position)
    if here is None or not (here.binding or here.mark.role == DEF):
        return []
    line = position >> COLUMN_BITS if here.mark.role == DEF else here.bound_line
    found = in_file.where((in_file.bindings != 0) | (in_file.positions >> COLUMN_BITS == line))
    uses = [each.mark for each in found if each.bound_line == line]
    defining = [each.mark for each in found if each.mark.role == DEF and each.mark.position >> COLUMN_BITS == line]
    return sorted({*defining, *uses}, key=lambda mark: mark.position) if uses else []


def _sigils(found: list[Occurrence]) -> list[str]:
    """A label's definition has none, and counts as `%`."""
    spots = spots_at(each.mark for each in found)
    return [
        Written("", 0, spot.text[max(spot.start - 8, 0) : spot.start], None).sigil or "%" * (each.mark.role == DEF)
        for each, spot in zip(found, spots, strict=True)
    ]


def _of_value(written: Written, in_file: InFile, position: int, function: int, is_reused: bool) -> list[Mark]:
    """`%x` and `^x` belong to their function if that defines them. `@x`, `#x` and `!x` belong to the file."""
    is_defined_here = bool(in_file.where((in_file.positions == position) & (in_file.roles == DEF)))
    sigil = written.sigil or "%" * is_defined_here
    if sigil in ("", "$") or (sigil == "@" and written.name.startswith("llvm.")):
        return []

    def with_sigil(chosen: Bools | bool) -> list[Mark]:
        some = in_file.where((in_file.bindings == 0) & chosen)
        return [each.mark for each, own in zip(some, _sigils(some), strict=True) if own == sigil]

    marks = with_sigil(in_file.functions == function) if sigil in "%^" else []
    if not any(mark.role == DEF for mark in marks):
        # Of the names with `%`, only a type's is defined outside functions.
        is_global = sigil not in "%^" or (in_file.functions[in_file.roles == DEF] < 0).any()
        marks = with_sigil(True) if is_global else marks
    if sigil in "#!" and not any(mark.role == DEF for mark in marks):
        return []
    # MLIR's regions, and the parts of a split file, may each define the name again.
    return _under_one_definition(marks, position, DEF) if is_reused and sigil in "%#!" else marks


def _of_argument(written: Written, in_file: InFile, position: int, function: int) -> list[Mark]:
    """A template argument, a `foreach` variable, or the `$name` of an operand."""
    is_operand, is_inside = written.sigil == "$", in_file.functions == function
    if not is_operand and DECL not in in_file.roles[is_inside]:
        return []
    inside = in_file.where(is_inside)
    named_as_operand = [sigil == "$" for sigil in _sigils(inside)]
    marks = [each.mark for each, own in zip(inside, named_as_operand, strict=True) if own == is_operand]
    if is_operand:
        return marks if function >= 0 else []
    if written.lead or not any(mark.role == DECL and mark.position <= position for mark in marks):
        return []
    # `class X;` declares too.
    is_class = function < 0 and DEF in in_file.roles[~is_inside]
    return [] if is_class else _under_one_definition(marks, position, DECL)


def _under_one_definition(marks: list[Mark], position: int, role: int) -> list[Mark]:
    """From the last definition before the position up to the next."""
    starts = [mark.position for mark in marks if mark.role == role]
    stretch = max(bisect_right(starts, position), 1)
    return [mark for mark in marks if max(bisect_right(starts, mark.position), 1) == stretch]
