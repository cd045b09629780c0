"""`in:F`."""

from collections.abc import Iterable, Sequence

from refscope.index.globs import Glob, Wild, join_globs
from refscope.index.names import Pattern, ending_pattern
from refscope.index.symbols import Symbol
from refscope.index.tables import DEF_ROLE
from refscope.matching.conditions import Condition, InFunction
from refscope.matching.qualified import QualifiedName, SymbolFinder
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType, with_qualifier
from refscope.query.vocabulary import Vocabulary


class InTerm(TermType):
    name = "in"
    description = "lies in a function of this name"
    details = "With `::`, the end of the qualified name is matched, as it is written or as it is resolved"
    example = "addUse in:legalize*"
    finds = takes_written_names = True

    def conditions(self, term: Term, ignore_case: bool) -> Sequence[Condition]:
        plain, qualified = [], []
        for value in term.values:
            if value.prefix.startswith("::"):
                qualified.append(Pattern(join_globs(value.prefix[2:], *value.pieces[1:]), ignore_case))
            elif value.split_qualifier()[0] is None:
                plain.append(Pattern(value, ignore_case))
            else:
                qualified.append(ending_pattern(value, ignore_case))
        if not qualified:
            return [InFunction(plain, qualified)]
        patterns = [_term_pattern(value, ignore_case) for value in with_qualifier(term)]

        def accepts(symbol: Symbol) -> bool:
            return symbol.kind in ("method", "function") and any(p.matches(symbol.qualified_name) for p in qualified)

        return [InFunction(plain, qualified, lambda target: SymbolFinder(target, patterns, accepts, DEF_ROLE))]

    def uses_symbols(self, term: Term) -> bool:
        return bool(with_qualifier(term))

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return values.operator_spellings(values.read_function(value))

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.ranked(completions.functions(vocabulary, typed, limit), "function", typed)


def _term_pattern(value: Glob, ignore_case: bool) -> Pattern:
    """Here a `*` may span `::`, so only what follows the last one is sure to be in the function's own name."""
    qualifier, name = value.split_qualifier()
    if Wild.ANY in name.pieces:
        value = join_globs(qualifier or "", "::", *name.pieces[-1 - name.pieces[::-1].index(Wild.ANY) :])
    return QualifiedName(value, ignore_case).pattern()
