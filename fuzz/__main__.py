"""Fuzzes each target for a bounded time, and keeps the corpus and any failing input under .local/fuzz."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from fuzz.seeds import SEED_BYTES, fragments, seeds
from fuzz.targets import COMPILED_TARGETS, TARGETS
from refscope import compiled

_SECONDS_AN_INPUT, _MEMORY_MB = 10, 2048
_LOG_LINES_SHOWN = 30


def fuzz(target: str, seconds: int, folder: Path) -> bool:
    """Whether the target survived. Only interpreted code shows its coverage, so that run grows the corpus for both."""
    survived = _fuzz_once(target, target, seconds, folder, interpreted=True)
    if target not in COMPILED_TARGETS:
        return survived
    if reason := compiled.why_interpreted():
        print(f"{target}, compiled: NOT RUN, because {reason}")
        return survived
    return survived and _fuzz_once(f"{target}, compiled", target, seconds, folder, interpreted=False)


def _fuzz_once(label: str, target: str, seconds: int, folder: Path, interpreted: bool) -> bool:
    corpus, dictionary, log = folder / "corpus", folder / "dictionary", folder / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in fragment) for fragment in fragments(target))
    dictionary.write_text("".join(f'"{entry}"\n' for entry in escaped))
    command = [
        *(sys.executable, "-m", "fuzz.harness", target, str(corpus)),
        *(f"-dict={dictionary}", f"-artifact_prefix={folder}/", f"-max_len={SEED_BYTES}"),
        *(f"-max_total_time={seconds}", f"-timeout={_SECONDS_AN_INPUT}", f"-rss_limit_mb={_MEMORY_MB}"),
    ]
    environment = os.environ | {compiled.VARIABLE: str(int(interpreted))}
    with log.open("wb") as output:
        survived = subprocess.run(command, stdout=output, stderr=output, env=environment, check=False).returncode == 0
    lines = log.read_text(errors="replace").splitlines()
    print(f"{label}: {lines[-1]}" if survived else "\n".join([f"{label}: FAILED", *lines[-_LOG_LINES_SHOWN:]]))
    return survived


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=int, default=30, help="for each target (default: 30)")
    parser.add_argument("--folder", type=Path, default=Path(".local/fuzz"))
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target named {min(unknown)}")
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    results = [fuzz(target, options.seconds, options.folder / target) for target in options.targets or TARGETS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
