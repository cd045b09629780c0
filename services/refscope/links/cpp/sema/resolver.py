"""Resolves the files of one source.

A header is parsed once, under the macros of the headers that it includes, and its declarations go into tables that all
files share. Resolving a file brings what it includes into sight, adds its own declarations for the while, and walks it.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.resources import files as package_files
from typing import Final

from refscope.index.symbols import FileSymbols
from refscope.languages.cpp.syntax.brackets import make_streams
from refscope.languages.cpp.syntax.declarations import Parser
from refscope.languages.cpp.syntax.lexer import lex
from refscope.links.cpp.sema.answer import AnswerWriter
from refscope.links.cpp.sema.class_checks import ClassChecks
from refscope.links.cpp.sema.entities import Declarations, Declarer
from refscope.links.cpp.sema.files import STANDARD, File, Files, directives_in
from refscope.links.cpp.sema.findings import Declaration, Findings, declared_in
from refscope.links.cpp.sema.preprocessor import Preprocessor
from refscope.links.cpp.sema.recorder import Recorder
from refscope.links.cpp.sema.unit import TranslationUnit
from refscope.links.cpp.sema.walker import Walker

# It comes to about 600 MB.
_MOST_TOKENS_KEPT: Final = 2_400_000
# A file may take this many steps, and more for each of its tokens. Real files take a small part of them.
_BASE_STEPS: Final = 500_000
_STEPS_A_TOKEN: Final = 30
# What the bounds on nesting need, when this runs interpreted.
_PYTHON_FRAMES: Final = 6000


def _with_standard(read: Callable[[str], bytes], path: str) -> bytes:
    return package_files("refscope.links.cpp").joinpath("standard.h").read_bytes() if path == STANDARD else read(path)


class Resolver:
    """`read` gives a file's text. `includes` gives, for each header as a file spells it, the path that it means."""

    def __init__(self, read: Callable[[str], bytes], includes: Callable[[str], Mapping[str, str]]) -> None:
        # Not a method, or the resolver and its files would be a cycle.
        self._read: Callable[[str], bytes] = partial(_with_standard, read)
        self._includes = includes
        self._files = Files(self._read, includes)
        self._declarations = Declarations()

    @property
    def tokens_kept(self) -> int:
        return self._files.tokens_kept

    @property
    def is_full(self) -> bool:
        return self._files.tokens_kept > _MOST_TOKENS_KEPT

    def make_room(self, most_tokens: int = _MOST_TOKENS_KEPT) -> None:
        """If it holds too much, forgets its fragments, and then the headers that were used longest ago."""
        if self._files.tokens_kept > most_tokens:
            self._files.drop_fragments()
            # It takes a sweep over all declarations, so it makes room for more than the next file.
            if self._files.tokens_kept > (spared := most_tokens * 7 // 8):
                self._forget(spared)

    def close(self) -> None:
        """Frees the parsed headers, in a fraction of the time that the garbage collector would take to find them."""
        self._forget(-1)

    def _forget(self, tokens_spared: int) -> None:
        self._files.forget_oldest(tokens_spared)
        self._declarations.drop_forgotten()

    def resolve(
        self, path: str, includer: str | None = None, on_parsed: Callable[[], None] = lambda: None
    ) -> FileSymbols:
        """A fragment is resolved as its `includer` sees it.

        Whatever is made before `on_parsed` is called either stays with the resolver or is free of cycles.
        """
        return self._guarded(lambda: self._resolve(path, includer, (), None, on_parsed))

    def check(
        self, path: str, includer: str | None, prelude: Sequence[str], findings: Findings, on_parsed: Callable[[], None]
    ) -> FileSymbols:
        """Resolves the file as if it followed the headers of `prelude`, and adds what a compiler would refuse in it."""
        return self._guarded(lambda: self._resolve(path, includer, prelude, findings, on_parsed))

    def declared(self) -> list[Declaration]:
        """What the headers that have been read declare, in sight or not."""
        return declared_in(self._declarations.table, self._files)

    def _guarded(self, resolve: Callable[[], FileSymbols]) -> FileSymbols:
        frames = sys.getrecursionlimit()
        sys.setrecursionlimit(max(frames, _PYTHON_FRAMES))
        try:
            return resolve()
        except BaseException:
            # A header may be half read.
            self.close()
            self._files, self._declarations = Files(self._read, self._includes), Declarations()
            raise
        finally:
            sys.setrecursionlimit(frames)

    def _resolve(
        self,
        path: str,
        includer: str | None,
        prelude: Sequence[str],
        findings: Findings | None,
        on_parsed: Callable[[], None],
    ) -> FileSymbols:
        files = self._files
        # The main file is not the header of the same path, which has no bodies and which other files share.
        header = files.get(includer or path)
        main = File(header.number, header.path)
        lexers = [lex(self._read(main.path), main.number, is_brief=True)]
        tokens = lexers[0].tokens
        directives = directives_in(tokens)
        files.find_includes(main, directives)
        main.included = [files.get(each) for each in prelude] + main.included
        target, target_tokens = main, tokens
        if includer is not None:
            target = files.get(path)
            lexers.append(lex(self._read(path), target.number, is_brief=True))
            target_tokens = lexers[1].tokens
        is_header_cut = any(file.is_cut for file in self._bring_into_sight(main, header))

        preprocessor = Preprocessor(files, main, None if target is main else target, target_tokens)
        stream = make_streams(preprocessor.run(tokens, directives))[0]
        for index in range(len(stream)):
            stream[index].serial = index + 1
        parser = Parser(stream)
        parser.skips_bodies = True
        members = parser.translation_unit()
        on_parsed()
        recorder = Recorder(files, target, preprocessor)
        declarer = Declarer(self._declarations, main, preprocessor.sites)
        declarer.declare_all(members, self._declarations.table, None)
        unit = TranslationUnit(files, parser, declarer, recorder, _BASE_STEPS + _STEPS_A_TOKEN * len(stream))
        walker = Walker(unit) if findings is None else ClassChecks(unit, target, findings)
        walker.walk_file(members)
        # Their names need roles even if the walk never came to them.
        parser.read_skipped_bodies()
        walker.close()
        declarer.withdraw()
        recorder.note_expanded_macros()
        answer = AnswerWriter(files, target, preprocessor, recorder).write(target_tokens)
        for lexer in reversed(lexers):
            lexer.recycle()
        return answer._replace(is_cut=walker.is_cut or walker.steps < 0 or preprocessor.is_cut or is_header_cut)

    def _bring_into_sight(self, main: File, header: File) -> list[File]:
        files = self._files
        standard = files.get(STANDARD)
        if not standard.is_read:
            files.load(standard)
        in_sight = files.look_from(main, standard)
        pending = [file for file in in_sight if not file.is_declared and file is not main]
        for file in pending:
            if not file.is_fragment:
                self._declare(file, standard)
            file.is_declared = True
        if pending:
            files.look_from(main, standard)
        # Headers may include the main file in a cycle. It goes out of sight, but still counts as lately used.
        header.view = min(header.view, files.view - 1)
        return in_sight

    def _declare(self, header: File, standard: File) -> None:
        self._files.look_from(header, standard)
        preprocessor = Preprocessor(self._files, header, None, [])
        tokens = preprocessor.run(header.tokens, header.directives)
        self._files.count_tokens(header, len(tokens))
        header.drop_tokens()
        header.is_cut = preprocessor.is_cut
        stream = make_streams(tokens)[0]
        for token in stream:
            token.serial = -header.number
        members = Parser(stream).translation_unit()
        Declarer(self._declarations, header, preprocessor.sites).declare_all(members, self._declarations.table, None)
