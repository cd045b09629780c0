import json
import subprocess
from pathlib import Path

from deploy.local.packages import neovim_prefix
from tests.api.harness import COMMAND, environment


def test_neovim_jumps_across_languages_and_lists_references_in_an_edited_buffer(project, tmp_path):
    script, seen = Path(__file__).with_name("session.lua"), tmp_path / "seen.json"
    homes = {f"XDG_{name}_HOME": str(tmp_path) for name in ("CACHE", "CONFIG", "DATA", "STATE")}
    neovim = [neovim_prefix() / "bin/nvim", "--headless", "--clean", "-n"]
    done = subprocess.run(
        [*neovim, "-l", script, json.dumps([*COMMAND, "lsp"]), seen],
        cwd=project,
        env=environment(store=project.parent / "store") | homes,
        capture_output=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    shown = json.loads(seen.read_bytes())
    assert shown["opcode"] == shown["mir"] == "lib/Toy.td:6 ADD"
    assert shown["saved"] == "lib/é saved.cpp:1 second"
    places = ["include/Instr.h:6", "lib/Fold.cpp:14", "lib/Fold.cpp:7", "lib/Instr.cpp:3", "lib/é saved.cpp:4"]
    assert sorted(shown["references"]) == [f"{each} getOpcode" for each in places]
    assert "resolved:no" in shown["messages"]
