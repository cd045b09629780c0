"""The lexer uses tokens and words again, and none may carry anything over from the text before."""

import random

from refscope.languages.cpp.syntax.lexer import lex
from refscope.languages.cpp.syntax.tokens import NAME, Token


def fields(token):
    values = {name: getattr(token, name) for name in dir(token) if not name.startswith("_")}
    return {name: value for name, value in values.items() if not callable(value) and name != "is_like_attribute"}


def test_a_recycled_token_is_as_a_new_one():
    earlier = lex(b"old")
    (token,) = earlier.tokens
    for name, value in fields(token).items():
        setattr(token, name, True if isinstance(value, bool) else value * 2 if isinstance(value, str) else 7)
    earlier.recycle()
    expected = Token(NAME, "fresh", 0, 5)
    expected.is_word, expected.gap = True, 3
    assert lex(b"fresh").tokens == [token]
    assert fields(token) == fields(expected)


def test_tokens_that_were_not_given_back_are_left_alone():
    lex(b"a b c").recycle()
    kept = lex(b"d e")
    lex(b"f g h").recycle()
    lex(b"i j k")
    assert [token.text for token in kept.tokens] == ["d", "e"]


def test_words_that_share_a_hash_are_told_apart():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcxyz_", k=chance.randint(1, 7))) for _ in range(20_000)]
    assert [token.text for token in lex(" ".join(words).encode()).tokens] == words
