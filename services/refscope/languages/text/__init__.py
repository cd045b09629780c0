"""Whatever no other language claims."""

from refscope.languages.language import Language

LANGUAGE = Language("any other text")
