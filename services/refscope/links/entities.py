"""The spellings of one thing across TableGen, C++, IR and MIR, for `entity:` and `def:`.

What the link step learnt from TableGen decides. For a name that it does not know, LLVM's conventions stand in.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.links.tablegen.facts import INTRINSIC_PREFIX, IR_PREFIX, Entity, Kind
from refscope.links.tablegen.lookup import entities, lower_case

_CPP, _MIR, _TABLEGEN = frozenset({"cpp"}), frozenset({"mir"}), frozenset({"tablegen"})
# An IR test's check lines hold MIR when it stops after instruction selection.
_MIR_AND_IR = frozenset({"mir", "llvm"})
_FEW_NAMES = 4
_QUALIFIER = "Intrinsic"
_CLASS_SUFFIXES = ("RegClassID", "RegClass")
# Every target's enumeration of opcodes repeats these.
_SHARED_NAMESPACE = "TargetOpcode"
# Clang's diagnostics, a driver's options, and a target's features.
_ENUMERATED = re.compile(r"diag::(\w+)|options::OPT_(\w+)|\w+::((?:Feature|Tuning|Tune)[A-Z0-9]\w*|Has\w+Ops)")
_MANGLED_TYPE = re.compile(
    r"(?:(?:nx)?v\d+|a\d+|p\d+(?=.))*(?:i\d+|b?f\d+|ppcf128|p\d+|x86mmx|x86amx|isVoid|Metadata|(?:s|sl|f)_.*|t.+t)"
)


class EntitySpelling(NamedTuple):
    """References that match `symbol`, in these languages (None: all), and whose unqualified name `accepts` takes."""

    symbol: Glob
    languages: frozenset[str] | None = None
    accepts: Callable[[str], bool] | None = None


def spellings(snapshot: Searchable, name: Glob, ignore_case: bool = False) -> list[EntitySpelling]:
    asked = _NameReadings(snapshot, name, ignore_case)
    intrinsics, records = asked.intrinsics(), asked.records()
    found = [*_intrinsic_spellings(snapshot, intrinsics), *_record_spellings(records)]
    if name.literal is None or not found:
        found += asked.conventional_spellings(intrinsics)
    return found


def defined_as(snapshot: Searchable, name: Glob, ignore_case: bool = False) -> list[Glob]:
    """The names under which TableGen would define what is written so. A qualified name gives qualified names."""
    asked = _NameReadings(snapshot, name, ignore_case)
    usual = [join_globs(INTRINSIC_PREFIX, asked.stem)] if asked.stem else []
    if asked.ir_name:
        known = [entity.record for entity in asked.intrinsics()]
        if known and name.literal is not None:
            usual = []
    elif asked.qualifier is not None:
        known = [f"{entity.detail}::{entity.record}".removeprefix("::") for entity in asked.records()]
        known = known or asked.enumerated_records()
    else:
        # Most names are a record's own, which needs no lookup.
        is_other = asked.class_name or (name.literal or "").islower()
        known = [entity.record for entity in asked.records()] if is_other else []
    covered = [Pattern(glob, ignore_case) for glob in (name, *usual)]
    others = [record for record in dict.fromkeys(known) if not any(each.matches(record) for each in covered)]
    return [glob for glob in (*usual, *map(Glob.of, others)) if glob != name]


def as_opcode(snapshot: Searchable, name: Glob, ignore_case: bool) -> list[Glob]:
    """The name, and C++'s spelling too if it names an intrinsic as TableGen or IR does."""
    if not name.prefix.startswith((INTRINSIC_PREFIX, IR_PREFIX)):
        return [name]
    records = [
        each for each in (name, *defined_as(snapshot, name, ignore_case)) if each.prefix.startswith(INTRINSIC_PREFIX)
    ]
    stems = (join_globs(record.prefix.removeprefix(INTRINSIC_PREFIX), *record.pieces[1:]) for record in records)
    return [name, *(join_globs(f"{_QUALIFIER}::", stem) for stem in stems)]


class _NameReadings:
    """The ways to read a name. `stem` is what follows `int_`, if it is an intrinsic's."""

    def __init__(self, snapshot: Searchable, name: Glob, ignore_case: bool) -> None:
        self._snapshot, self._name, self._ignore_case = snapshot, name, ignore_case
        self.qualifier, self._plain = name.split_qualifier()
        self.ir_name: Glob | None = None
        self.stem: Glob | None = None
        self.class_name: Glob | None = None
        self._is_intrinsic = True
        if self.qualifier is not None and self._same(str(self.qualifier.split_qualifier()[1]), _QUALIFIER):
            self.stem = self._plain
        elif self.qualifier is None and (rest := self._after(IR_PREFIX)):
            self.ir_name = name
            if rest.literal:
                rest = Glob.of(_without_types(rest.literal))
            self.stem = _replaced(rest, ".", "_")
        elif self.qualifier is None and (rest := self._after(INTRINSIC_PREFIX)):
            self.stem = rest
        else:
            self._is_intrinsic = False
            self.stem = name if self.qualifier is None else None
            self.class_name = next(filter(None, map(self._before, _CLASS_SUFFIXES)), None)

    def _same(self, left: str, right: str) -> bool:
        return left.lower() == right.lower() if self._ignore_case else left == right

    def _after(self, prefix: str) -> Glob | None:
        first = self._plain.prefix
        if not self._same(first[: len(prefix)], prefix):
            return None
        rest = join_globs(first[len(prefix) :], *self._plain.pieces[1:])
        return rest if rest.pieces else None

    def _before(self, suffix: str) -> Glob | None:
        *others, last = self._plain.pieces or ("",)
        if not isinstance(last, str) or not self._same(last[-len(suffix) :], suffix):
            return None
        rest = join_globs(*others, last[: -len(suffix)])
        return rest if rest.pieces else None

    def _known(self, spelling: Glob, part: Callable[[Entity], str]) -> list[Entity]:
        pattern = Pattern(spelling, self._ignore_case)
        return [entity for entity in entities(self._snapshot, [spelling]) if pattern.matches(part(entity))]

    def intrinsics(self) -> list[Entity]:
        if self.ir_name and (written := self.ir_name.literal):
            prefixes = list(_dotted_prefixes(written))
            candidates = entities(self._snapshot, [Glob.of(prefix) for prefix in prefixes])
            by_length = ([each for each in candidates if self._same(each.detail, prefix)] for prefix in prefixes)
            found = next(filter(None, by_length), [])
        elif self.ir_name:
            found = self._known(self.ir_name, lambda entity: entity.detail)
        else:
            found = self._known(join_globs(INTRINSIC_PREFIX, self.stem), lambda e: e.record) if self.stem else []
        return [entity for entity in found if entity.kind is Kind.INTRINSIC]

    def records(self) -> list[Entity]:
        """Instructions, registers and their kin."""
        return [entity for entity in self._namesakes() if self._fits_namespace(entity)]

    def enumerated_records(self) -> list[str]:
        """Records that do not state the namespace in which a TableGen backend lists them."""
        if self.qualifier is None or (plain := self._plain.literal) is None:
            return []
        found = _ENUMERATED.fullmatch(f"{self.qualifier.split_qualifier()[1]}::{plain}")
        return [found[found.lastindex or 0]] if found else []

    def _namesakes(self) -> list[Entity]:
        if self._is_intrinsic:
            return []
        own = Pattern(self._plain, self._ignore_case)
        as_class = self.class_name and Pattern(self.class_name, self._ignore_case)

        def is_meant(entity: Entity) -> bool:
            if entity.kind is Kind.REGISTER_CLASS and as_class and as_class.matches(entity.record):
                return True
            in_mir = entity.kind in (Kind.REGISTER, Kind.REGISTER_CLASS) and self.qualifier is None
            return own.matches(entity.record) or (in_mir and own.matches(entity.record.lower()))

        candidates = entities(self._snapshot, [glob for glob in (self._plain, self.class_name) if glob])
        return [entity for entity in candidates if entity.kind is not Kind.INTRINSIC and is_meant(entity)]

    def _fits_namespace(self, entity: Entity) -> bool:
        if self.qualifier is None:
            return True
        innermost = self.qualifier.split_qualifier()[1]
        if entity.detail in ("", _SHARED_NAMESPACE):
            return not _names_dag_nodes(innermost)
        return Pattern(innermost, self._ignore_case).matches(entity.detail)

    def conventional_spellings(self, intrinsics: list[Entity]) -> Iterator[EntitySpelling]:
        if self.stem:
            yield EntitySpelling(join_globs(INTRINSIC_PREFIX, self.stem), _TABLEGEN)
            yield EntitySpelling(join_globs(f"{_QUALIFIER}::", self.stem))
            if not intrinsics:
                yield self._conventional_ir(self.stem)
        if self._is_intrinsic:
            if self.ir_name:
                yield EntitySpelling(self.ir_name)
            return
        if self.qualifier is not None and (_names_dag_nodes(self.qualifier) or self._namesakes()):
            yield EntitySpelling(self._name)
            return
        # A function that merely shares an intrinsic's bare name is another thing.
        stems = {entity.record.removeprefix(INTRINSIC_PREFIX) for entity in intrinsics}
        yield EntitySpelling(self._plain, None, (lambda symbol: symbol not in stems) if stems else None)
        record = self.class_name or self._plain
        if record.literal is None and not self.class_name:
            return
        yield from (EntitySpelling(join_globs(record, suffix), _CPP) for suffix in _CLASS_SUFFIXES)
        if self.class_name:
            yield EntitySpelling(record)
        # In lower case, a plain word such as `ADD` would be one of IR's keywords.
        if self.class_name or not str(record).isalpha():
            yield EntitySpelling(lower_case(record), _MIR)

    def _conventional_ir(self, stem: Glob) -> EntitySpelling:
        """An underscore in the record's name may be a dot in IR. Only mangled types may follow."""
        pattern = Pattern(stem, self._ignore_case)

        def accepts(symbol: str) -> bool:
            written = symbol[len(IR_PREFIX) :]
            readings = [_without_types(written), written] if stem.literal else [_without_types(written)]
            return any(pattern.matches(reading.replace(".", "_")) for reading in readings)

        return EntitySpelling(join_globs(IR_PREFIX, stem.prefix.partition("_")[0], Wild.ANY), None, accepts)


def _intrinsic_spellings(snapshot: Searchable, intrinsics: list[Entity]) -> Iterator[EntitySpelling]:
    if not intrinsics:
        return
    stems = {entity.record.removeprefix(INTRINSIC_PREFIX) for entity in intrinsics}
    yield from _any_of({entity.record for entity in intrinsics})
    yield from _any_of(stems, qualifier=f"{_QUALIFIER}::")
    # Macros and `.def` files paste the qualifier on. With one underscore at most, as in `sadd_sat`, it is ordinary C++.
    yield from _any_of({stem for stem in stems if stem.count("_") > 1 or stem.startswith("vp_")}, _CPP)

    wanted = {entity.detail for entity in intrinsics}
    family = join_globs(_common_prefix(wanted), Wild.ANY)
    known = {entity.detail for entity in entities(snapshot, [family])}

    def accepts(symbol: str) -> bool:
        return next(filter(known.__contains__, _dotted_prefixes(symbol)), None) in wanted

    yield EntitySpelling(family, None, accepts)


def _record_spellings(records: list[Entity]) -> Iterator[EntitySpelling]:
    classes = {entity.record for entity in records if entity.kind is Kind.REGISTER_CLASS}
    yield from _any_of({entity.record for entity in records})
    yield from _any_of({name + suffix for name in classes for suffix in _CLASS_SUFFIXES})
    yield from _any_of({name.lower() for name in classes}, _MIR_AND_IR)
    yield from _any_of({entity.record.lower() for entity in records if entity.kind is Kind.REGISTER}, _MIR)


def _any_of(
    names: Collection[str], languages: frozenset[str] | None = None, qualifier: str = ""
) -> list[EntitySpelling]:
    """Many names become one wildcard and a test, which is far quicker to look up."""
    if len(names) <= _FEW_NAMES:
        return [EntitySpelling(Glob.of(qualifier + name), languages) for name in sorted(names)]
    return [EntitySpelling(join_globs(qualifier, _common_prefix(names), Wild.ANY), languages, names.__contains__)]


def _dotted_prefixes(name: str) -> Iterator[str]:
    """Longest first. LLVM takes the longest that is an intrinsic, and ignores a suffix even if it is no type."""
    while "." in name:
        yield name
        name = name.rpartition(".")[0]


def _common_prefix(names: Collection[str]) -> str:
    """What all share is what the lowest and the highest share."""
    lowest, highest = min(names), max(names)
    return lowest[
        : next((at for at, pair in enumerate(zip(lowest, highest, strict=False)) if len(set(pair)) > 1), None)
    ]


def _without_types(name: str) -> str:
    """`memcpy.p0.p0.i64` gives `memcpy`."""
    pieces = name.split(".")
    while len(pieces) > 1 and _MANGLED_TYPE.fullmatch(pieces[-1]):
        pieces.pop()
    return ".".join(pieces)


def _names_dag_nodes(qualifier: Glob) -> bool:
    """`ISD::ADD` and `X86ISD::ADD` are nodes of the selection DAG, whatever instructions share their names."""
    return str(qualifier).upper().endswith("ISD")


def _replaced(glob: Glob, old: str, new: str) -> Glob:
    return Glob(tuple(piece.replace(old, new) if isinstance(piece, str) else piece for piece in glob.pieces))
