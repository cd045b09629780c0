"""Seeded, distinct queries drawn from what an index holds."""

import random
import re
from collections.abc import Callable
from typing import NamedTuple

from refscope.features.symbol import SYMBOL, SymbolParameters
from refscope.features.symbol.types import SymbolInfo
from refscope.index import tables
from refscope.index.manifest import StoredFile
from refscope.index.names import NameList
from refscope.index.reader import IndexReader
from refscope.index.terms import decode_popular
from refscope.languages.analysing import analyse
from refscope.model import ROLES
from refscope.query.printer import quote

_VERY_COMMON = ("i32", "getOpcode", "ptr", "const", "return", "void", "llvm", "i64", "size_t", "MI")
_PLAIN_WORD = re.compile(r"[A-Za-z_]\w+", re.ASCII)
_QUALIFIED = re.compile(r"\w+(::\w+)+", re.ASCII)
_SPECIAL = re.compile(r"[][\\.+*?()|{}^$]")


class TextQuery(NamedTuple):
    query: str
    regex: str
    ripgrep_arguments: tuple[str, ...]


class _Context(NamedTuple):
    """A reference inside a C++ function, and what lies around it."""

    symbol: str
    role: str
    neighbour: str
    function: str
    path: str


class Workload:
    def __init__(self, reader: IndexReader, source: str, seed: int) -> None:
        self._snapshot, self._source, self._random = reader.source(source), source, random.Random(seed)
        self._files = [file for file in self._snapshot.files() if file.size]
        self.paths = {file.path for file in self._files}
        self._code = [file for file in self._files if file.language == "cpp" and file.functions]

    def symbol_queries(self) -> dict[str, list[str]]:
        """200 in all, by kind."""
        taken = set(_VERY_COMMON)

        def draw(count: int, make: Callable[[], str]) -> list[str]:
            queries: list[str] = []
            while len(queries) < count:
                if (query := make()) not in taken:
                    taken.add(query)
                    queries.append(query)
            return queries

        def around(make: Callable[[_Context], str]) -> list[str]:
            return draw(20, lambda: make(self._context()))

        return {
            "rare": draw(50, self._any_symbol),
            "common": draw(40, self._popular_symbol),
            "very common": list(_VERY_COMMON),
            "in:prefix*": around(lambda c: f"{c.symbol} in:{c.function[:5]}*"),
            "in:*suffix": around(lambda c: f"{c.symbol} in:*{c.function[-5:]}"),
            "role:": around(lambda c: f"{c.symbol} role:{c.role}"),
            "has:": around(lambda c: f"{c.symbol} has:{c.neighbour}"),
            "path:": around(lambda c: f"{c.symbol} path:{quote(c.path.rpartition('/')[0])}"),
        }

    def text_queries(self, count: int) -> list[TextQuery]:
        """Alternately a stretch of 4 to 24 characters of a line, and a regex that joins two of a line's words."""
        queries: dict[str, TextQuery] = {}
        while len(queries) < count:
            line = self._random.choice(self._text(self._random.choice(self._files)).decode().split("\n")).strip()
            words = [word for word in _PLAIN_WORD.findall(line) if len(word) >= 4]
            if len(words) < 2 or not (line.isascii() and line.isprintable()):
                continue
            if len(queries) % 2:
                regex = f"{words[0]}.*{words[-1]}"
                queries[regex] = TextQuery(f"/{regex}/", regex, ("-e", regex))
            else:
                text = line[line.index(self._random.choice(words)) :][: self._random.randint(4, 24)]
                escaped = text.replace("\\", "\\\\").replace('"', '\\"')
                queries[text] = TextQuery(f'"{escaped}"', _SPECIAL.sub(r"\\\g<0>", text), ("-F", "-e", text))
        return list(queries.values())

    def resolved_symbols(self, count: int) -> list[str]:
        """The qualified names of functions and methods, each as likely as it is often called."""
        names: dict[str, None] = {}
        while len(names) < count:
            file = self._random.choice(self._code)
            references = analyse(file.path, self._text(file))[1].references
            if calls := (references.roles == ROLES.index("call")).nonzero()[0].tolist():
                info = self._symbol_at(file, references.starts.item(self._random.choice(calls)))
                if info.kind in ("function", "method") and info.defined and _QUALIFIED.fullmatch(info.qualified_symbol):
                    names[info.qualified_symbol] = None
        return list(names)

    def overridden_methods(self, count: int) -> list[str]:
        """The qualified names of virtual methods, each as likely as it is often overridden."""
        names: dict[str, None] = {}
        while len(names) < count:
            file = self._random.choice(self._code)
            function = self._random.choice(analyse(file.path, self._text(file))[1].functions)
            overridden = self._symbol_at(file, function.name_start).overrides
            if overridden and _QUALIFIED.fullmatch(overridden[-1]):
                names[overridden[-1]] = None
        return list(names)

    def _symbol_at(self, file: StoredFile, offset: int) -> SymbolInfo:
        *above, before = self._text(file)[:offset].split(b"\n")
        place = SymbolParameters(file.path, len(above) + 1, len(before.decode()), self._source)
        return SYMBOL.run(self._snapshot.reader, place)

    def typed_prefixes(self, count: int) -> list[str]:
        """What a search box sends: the start of a symbol, and now and then of a function or a path."""
        typed = []
        for _ in range(count):
            context, length = self._context(), self._random.randint(1, 8)
            symbols = [context.symbol[:length], self._any_symbol()[:length], self._popular_symbol()[:length]]
            others = [f"x in:{context.function[:length]}", f"x path:{context.path.rpartition('/')[2][:length]}"]
            typed.append(self._random.choice(symbols + others))
        return typed

    def _any_symbol(self) -> str:
        return self._symbol_from(lambda key: self._snapshot.reader.cache.get(f"{key}/vocabulary", NameList))

    def _popular_symbol(self) -> str:
        return self._symbol_from(lambda key: self._snapshot.reader.cache.get(f"{key}/popular", decode_popular)[0])

    def _symbol_from(self, names_of: Callable[[str], NameList]) -> str:
        while True:
            names = names_of(self._random.choice(self._snapshot.segments).key(tables.SYMBOLS))
            if _PLAIN_WORD.fullmatch(name := names[self._random.randrange(len(names))]) and len(name) < 200:
                return name

    def _context(self) -> _Context:
        while True:
            file = self._random.choice(self._code)
            analysis = analyse(file.path, self._text(file))[1]
            function, (names, starts, _, roles) = self._random.choice(analysis.functions), analysis.references
            inside = ((starts >= function.start) & (starts < function.end)).nonzero()[0].tolist()
            if len(inside) > 1:
                one, other = self._random.sample(inside, 2)
                context = _Context(
                    names[one].decode(), ROLES[roles[one]], names[other].decode(), function.name, file.path
                )
                if all(map(_PLAIN_WORD.fullmatch, (context.symbol, context.neighbour, context.function))):
                    return context

    def _text(self, file: StoredFile) -> bytes:
        content = self._snapshot.reader.document(file).content
        assert isinstance(content, bytes)
        return content
