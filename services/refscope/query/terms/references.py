"""`X` and `call:X`: references by the name that is written."""

import re
from collections.abc import Sequence

from refscope.index.globs import Glob
from refscope.matching.conditions import Condition, HasSymbol
from refscope.matching.finders import look_up, symbol_lookup
from refscope.query.english import KEYWORDS
from refscope.query.syntax import Term
from refscope.query.terms.base import SymbolValued, warn_of_numbers

_BARE_SYMBOL = re.compile(r"(?:[\w*?]|::)(?>[\w*?|.-]|::)*+")


class RefTerm(SymbolValued):
    name = "ref"
    aliases = ("refs",)
    description = "refers to this symbol"
    details = (
        "The name `ref:` may be left out. Several symbols must share the line. `*` is any symbol. "
        "`A::X` is X written with a qualifier that ends in `A`, and `::X` with the bare `::`"
    )
    example = "TargetOpcode::G_*"
    finds = finds_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        lookups = [symbol_lookup(value, ignore_case) for value in term.values]
        is_literal = len(term.values) == 1 and term.values[0].literal is not None
        return [HasSymbol(lambda target: look_up(target, lookups), is_literal=is_literal)]

    def shorthand(self, values: tuple[Glob, ...]) -> str | None:
        bare = "|".join(map(str, values))
        return bare if _BARE_SYMBOL.fullmatch(bare) and bare.lower() not in KEYWORDS else None

    def warnings(self, term: Term) -> list[str]:
        return warn_of_numbers(term)


class CallTerm(SymbolValued):
    name = "call"
    description = "calls this function"
    example = "call:BuildMI"
    finds = finds_symbols = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        lookups = [symbol_lookup(value, ignore_case)._replace(role="call") for value in term.values]
        return [HasSymbol(lambda target: look_up(target, lookups), settles=("roles",))]
