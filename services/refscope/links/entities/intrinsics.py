"""Intrinsics: `int_amdgcn_rcp`, `Intrinsic::amdgcn_rcp` and `llvm.amdgcn.rcp.f32`."""

import re
from collections.abc import Iterator

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern
from refscope.index.searchable import Searchable
from refscope.links.entities.reading import CPP, TABLEGEN, EntitySpelling, Reading, any_of, common_prefix
from refscope.links.tablegen.facts import INTRINSIC_PREFIX, IR_PREFIX, Entity, Kind
from refscope.links.tablegen.lookup import entities

_QUALIFIER = "Intrinsic"
_MANGLED_TYPE = re.compile(
    r"(?:(?:nx)?v\d+|a\d+|p\d+(?=.))*(?:i\d+|b?f\d+|ppcf128|p\d+|x86mmx|x86amx|isVoid|Metadata|(?:s|sl|f)_.*|t.+t)"
)


class AsIntrinsic(Reading):
    """`stem` is what would follow `int_`. `is_certain` says that only an intrinsic is spelt so."""

    def __init__(self, snapshot: Searchable, name: Glob, ignore_case: bool) -> None:
        super().__init__(snapshot, name, ignore_case)
        self.ir_name: Glob | None = None
        self.stem: Glob | None = None
        self.is_certain = True
        if self.qualifier is not None and self.same(str(self.qualifier.split_qualifier()[1]), _QUALIFIER):
            self.stem = self.plain
        elif self.qualifier is None and (rest := self.after(IR_PREFIX)):
            self.ir_name = name
            if rest.literal:
                rest = Glob.of(_without_types(rest.literal))
            self.stem = _replaced(rest, ".", "_")
        elif self.qualifier is None and (rest := self.after(INTRINSIC_PREFIX)):
            self.stem = rest
        else:
            self.is_certain = False
            self.stem = name if self.qualifier is None else None

    def intrinsics(self) -> list[Entity]:
        if self.ir_name and (written := self.ir_name.literal):
            prefixes = list(_dotted_prefixes(written))
            candidates = entities(self.snapshot, [Glob.of(prefix) for prefix in prefixes])
            candidates = [entity for entity in candidates if entity.kind is Kind.INTRINSIC]
            by_length = ([each for each in candidates if self.same(each.detail, prefix)] for prefix in prefixes)
            return next(filter(None, by_length), [])
        if self.ir_name:
            found = self.known(self.ir_name, lambda entity: entity.detail)
        else:
            found = self.known(join_globs(INTRINSIC_PREFIX, self.stem), lambda e: e.record) if self.stem else []
        return [entity for entity in found if entity.kind is Kind.INTRINSIC]

    def spellings(self) -> Iterator[EntitySpelling]:
        if not (intrinsics := self.intrinsics()):
            return
        stems = {entity.record.removeprefix(INTRINSIC_PREFIX) for entity in intrinsics}
        yield from any_of({entity.record for entity in intrinsics})
        yield from any_of(stems, qualifier=f"{_QUALIFIER}::")
        # Macros and `.def` files paste the qualifier on. With at most one underscore (`sadd_sat`), it is ordinary C++.
        yield from any_of({stem for stem in stems if stem.count("_") > 1 or stem.startswith("vp_")}, CPP)

        wanted = {entity.detail for entity in intrinsics}
        family = join_globs(common_prefix(wanted), Wild.ANY)
        known = {entity.detail for entity in entities(self.snapshot, [family]) if entity.kind is Kind.INTRINSIC}

        def accepts(symbol: str) -> bool:
            return next(filter(known.__contains__, _dotted_prefixes(symbol)), None) in wanted

        yield EntitySpelling(family, None, accepts)

    def defined_as(self) -> list[Glob]:
        if not self.stem:
            return []
        usual = join_globs(INTRINSIC_PREFIX, self.stem)
        known = [entity.record for entity in self.intrinsics()] if self.ir_name else []
        if known and self.name.literal is not None:
            return list(map(Glob.of, known))
        covered = Pattern(usual, self.ignore_case)
        return [usual, *(Glob.of(record) for record in known if not covered.matches(record))]

    def opcodes(self) -> list[Glob]:
        if not self.name.prefix.startswith((INTRINSIC_PREFIX, IR_PREFIX)):
            return []
        records = [each for each in self.defined_as() if each.prefix.startswith(INTRINSIC_PREFIX)]
        stems = (join_globs(record.prefix.removeprefix(INTRINSIC_PREFIX), *record.pieces[1:]) for record in records)
        return [join_globs(f"{_QUALIFIER}::", stem) for stem in stems]

    def conventional_spellings(self) -> Iterator[EntitySpelling]:
        if self.stem:
            yield EntitySpelling(join_globs(INTRINSIC_PREFIX, self.stem), TABLEGEN)
            yield EntitySpelling(join_globs(f"{_QUALIFIER}::", self.stem))
            if not self.intrinsics():
                yield self._conventional_ir(self.stem)
        if self.ir_name:
            yield EntitySpelling(self.ir_name)

    def _conventional_ir(self, stem: Glob) -> EntitySpelling:
        """An underscore in the record's name may be a dot in IR. Only mangled types may follow."""
        pattern = Pattern(stem, self.ignore_case)

        def accepts(symbol: str) -> bool:
            written = symbol[len(IR_PREFIX) :]
            readings = [_without_types(written), written] if stem.literal else [_without_types(written)]
            return any(pattern.matches(reading.replace(".", "_")) for reading in readings)

        return EntitySpelling(join_globs(IR_PREFIX, stem.prefix.partition("_")[0], Wild.ANY), None, accepts)


def _dotted_prefixes(name: str) -> Iterator[str]:
    """Longest first. LLVM takes the longest that is an intrinsic, and ignores a suffix even if it is no type."""
    while "." in name:
        yield name
        name = name.rpartition(".")[0]


def _without_types(name: str) -> str:
    """`memcpy.p0.p0.i64` gives `memcpy`."""
    pieces = name.split(".")
    while len(pieces) > 1 and _MANGLED_TYPE.fullmatch(pieces[-1]):
        pieces.pop()
    return ".".join(pieces)


def _replaced(glob: Glob, old: str, new: str) -> Glob:
    return Glob(tuple(piece.replace(old, new) if isinstance(piece, str) else piece for piece in glob.pieces))
