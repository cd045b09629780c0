"""`in:F`."""

from collections.abc import Iterable, Sequence

from refscope.index.globs import Glob, join_globs
from refscope.index.names import Pattern, ending_pattern
from refscope.matching.conditions import Condition, InFunction
from refscope.query import completions, values
from refscope.query.completions import Completion
from refscope.query.syntax import Term, Token, Value
from refscope.query.terms.base import TermType
from refscope.query.vocabulary import Vocabulary


class InTerm(TermType):
    name = "in"
    description = "lies in a function of this name"
    details = "With `::`, the end of the qualified name is matched"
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
        return [InFunction(plain, qualified)]

    def read_value(self, token: Token, value: Value) -> Iterable[Glob]:
        return values.operator_spellings(values.read_function(value))

    def complete(self, vocabulary: Vocabulary, typed: Glob, limit: int) -> list[Completion]:
        return completions.ranked(completions.functions(vocabulary, typed, limit), "function", typed)
