"""Mends what Click's completion does to words that hold `:` or `=`."""

import os

from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
    split_arg_string,
)

# Bash splits COMP_WORDS at each colon, and replaces only the piece after the last one, which is $2.
_BASH_WRAPPER = """
%(complete_func)s_in_line() {
    _REFSCOPE_LINE=${COMP_LINE:0:COMP_POINT} _REFSCOPE_PIECE=$2 %(complete_func)s "$@"
}

complete -o nosort -F %(complete_func)s_in_line %(prog_name)s
"""


class _WholeWords(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        """Click answers `--source=ll` with the value alone, which would replace the option too."""
        items = super().get_completions(args, incomplete)
        if incomplete.startswith("--") and "=" in incomplete:
            for item in items:
                item.value = f"{incomplete.partition('=')[0]}={item.value}"
        return items


class _Bash(_WholeWords, BashComplete):
    source_template = BashComplete.source_template + _BASH_WRAPPER
    _kept = ""  # the start of the word, which bash does not replace

    def get_completion_args(self) -> tuple[list[str], str]:
        if "_REFSCOPE_LINE" not in os.environ:
            return super().get_completion_args()
        # With one more character, a word that has not been begun is there too.
        _, *args, last = split_arg_string(os.environ["_REFSCOPE_LINE"] + "_")
        self._kept = last[:-1].removesuffix(os.environ["_REFSCOPE_PIECE"])
        return args, last[:-1]

    def format_completion(self, item: CompletionItem) -> str:
        # Click's script reads the value without `-r`.
        piece = item.value.removeprefix(self._kept).replace("\\", "\\\\")
        return super().format_completion(CompletionItem(piece, item.type))


class _Zsh(_WholeWords, ZshComplete):
    pass


class _Fish(_WholeWords, FishComplete):
    pass


def register_shells() -> None:
    for shell in (_Bash, _Zsh, _Fish):
        add_completion_class(shell)
