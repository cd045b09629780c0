import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from refscope.index.names import Pattern
from refscope.index.text_words import keep_words
from refscope.matching.literals import AllOf, may_ignore_case, required_text
from refscope.matching.narrowing import word_globs

PIECES = [
    "abc", "ab", "c", " ", "_", "(", ")", "(?:", "(?i)", "|", "*", "+", "?", "{0,2}", "{2}", "{", "}", "[ab]", "[]a]",
    "[^)]", "[[:alpha:]]", "\\b", "\\w", "\\.", "\\x61", "\\141", "\\pL", "\\Qa*\\E", "\\Q\\E", ".", "^", "$", "ABC",
    "(?si:",
]  # fmt: skip


def could_hold(need, text, ignore_case=False):
    if isinstance(need, str):
        words = keep_words(text.encode()).decode().split()
        return all(any(map(Pattern(glob, ignore_case).matches, words)) for glob in word_globs(need))
    return (all if isinstance(need, AllOf) else any)(could_hold(part, text, ignore_case) for part in need.needs)


@settings(derandomize=True, deadline=None, max_examples=1500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=7).map("".join),
    st.lists(
        st.lists(st.sampled_from(["abc", "ab", "c", " ", "_", "a*", "ABC", "."])).map("".join), min_size=8, max_size=8
    ),
)
def test_narrowing_never_drops_a_match(regex, texts):
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(regex, options)
    except re2.error:
        return
    assert all(
        could_hold(required_text(regex), text, may_ignore_case(regex)) for text in texts if compiled.search(text)
    )


def test_narrowing_does_drop_what_cannot_match():
    need = required_text(r"\badd(Use|Def)s?\(\w+Reg")
    assert could_hold(need, ".addUse(DstReg)")
    assert not could_hold(need, ".addImm(DstReg)")
    assert not could_hold(need, ".addDef(Dst)")
