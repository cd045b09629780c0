"""Types into a real interactive shell that has refscope's completion."""

import os
import pty
import re
import select
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_PATIENCE_SECONDS = 60
# Each shell's command, and what it is first told: the manual's line, and that Ctrl-T prints the line and clears it.
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        'eval "$(_REFSCOPE_COMPLETE=bash_source refscope)"; '
        r"""bind -x '"\C-t": printf "\1%s\2" "$READLINE_LINE"; READLINE_LINE='""",
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        'autoload compinit; compinit -uD; eval "$(_REFSCOPE_COMPLETE=zsh_source refscope)"; '
        r"""say() { printf '\1%s\2' "$BUFFER"; BUFFER= }; zle -N say; bindkey -e; bindkey ^T say""",
    ),
    "fish": (
        ["fish", "--no-config", "--private", "-i"],
        "set fish_autosuggestion_enabled 0; _REFSCOPE_COMPLETE=fish_source refscope | source; "
        r"""function say; printf '\1%s\2' (commandline); commandline ''; end; bind \ct say""",
    ),
}


@contextmanager
def typing_in(shell: str, folder: Path, env: dict[str, str]) -> Iterator[Callable[[str], str]]:
    """Gives a function from the keys that are typed to the line that results."""
    command, setup = SHELLS[shell]
    path = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    env = env | {"PATH": path, "HOME": str(folder), "TERM": "dumb"}
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", *command], cwd=folder, env=env, stdin=theirs, stdout=theirs, stderr=theirs
    )

    def answer_to(keys: str) -> str:
        os.write(ours, keys.encode())
        shown = b""
        while not (said := re.search(b"\1([^\1]*)\2", shown)):
            assert select.select([ours], [], [], _PATIENCE_SECONDS)[0], shown
            shown += os.read(ours, 1 << 16)
        return said[1].decode()

    try:
        answer_to(f"{setup}; printf '\\1\\2'\n")
        yield lambda keys: answer_to(f"{keys}\x14")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
