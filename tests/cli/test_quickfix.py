import subprocess
import sys
from pathlib import Path

from deploy.local.packages import neovim_prefix
from refscope import Index
from tests.api.harness import environment, write_tree

# The manual's setting, and then a visit to each row.
SESSION = r"""
vim.cmd([[set grepprg=refscope\ find\ --relative\ --format\ vimgrep grepformat=%f:%l:%c:%m]])
vim.cmd("silent grep 'alarm\\|Lo' --source demo --context 1")
local visits = {}
for number, row in ipairs(vim.fn.getqflist()) do
  if row.valid == 1 then
    vim.cmd("silent cc " .. number)
    table.insert(visits, vim.fn.expand("%:p") .. ":" .. vim.fn.line(".") .. " " .. vim.fn.expand("<cword>"))
  end
end
vim.fn.writefile(visits, arg[1])
"""


def test_neovim_opens_the_rows_from_a_subfolder(tmp_path):
    checkout = write_tree(
        tmp_path / "demo", {"lib/a.cpp": "\n/* größer 😀 */ int a, Lo;\n", "notes.txt": "an alarm\nrang\n"}
    )
    with Index(tmp_path / "store") as index:
        index.ingest(checkout)
    checkout, script, visits = checkout.resolve(), tmp_path / "session.lua", tmp_path / "visits"
    script.write_text(SESSION)
    env = environment(store=tmp_path / "store") | {
        f"XDG_{name}_HOME": str(tmp_path) for name in ("CACHE", "DATA", "STATE")
    }
    env |= {"PATH": f"{Path(sys.executable).parent}:{env['PATH']}", "SHELL": "/bin/sh"}
    neovim = [neovim_prefix() / "bin/nvim", "--headless", "--clean", "-n", "-l", script, visits]
    done = subprocess.run(neovim, cwd=checkout / "lib", env=env, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert visits.read_text().splitlines() == [f"{checkout}/lib/a.cpp:2 Lo", f"{checkout}/notes.txt:1 alarm"]
