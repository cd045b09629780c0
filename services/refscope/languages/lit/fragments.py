"""A listing seldom shows a test's RUN lines, so there a check line is recognised by its form alone."""

import re

from refscope.languages.lit.checks import MODIFIERS, SUFFIX
from refscope.languages.lit.script import Script, read_script

_COMMENT_HEADING = re.compile(
    rb"^(?>[^\w\n]*?(?://|[;#!@]))[^\w\n]*+(?P<word>\w[\w-]*+)(?:%b)?:(?!:)" % MODIFIERS, re.MULTILINE
)
_REMARK = re.compile(rb"ALLOW_RETRIES|COM|(?:RE)?DEFINE|FIXME|HACK|NB|NOTE|REQUIRES|[RX]UN|TODO|UNSUPPORTED|XFAIL|XXX")


def guess_script(rows: bytes, *, strict: bool) -> Script:
    """If `strict`, a heading such as `// GFX9:` needs more than its capitals to count as a prefix."""
    script = read_script(rows)
    script.continued.clear()
    for word in sorted(set(_COMMENT_HEADING.findall(rows))):
        if suffix := SUFFIX.search(word):
            script.checkers.append({word[: suffix.start()]})
        elif word.startswith(b"CHECK") or (not strict and word.isupper() and not _REMARK.fullmatch(word)):
            script.checkers.append({word})
    return script
