"""Finds a Chromium for the browser tests. Run as a program, it installs one if there is none."""

import os
import shlex
import shutil
import subprocess
import sys

from playwright.sync_api import Playwright, sync_playwright

# Names the browser to use.
BROWSER_VARIABLE = "REFSCOPE_TEST_BROWSER"

# The headless shell is the same engine without the browser's own windows, which would be built again for each test.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def find_browser(playwright: Playwright) -> str | None:
    named = os.environ.get(BROWSER_VARIABLE)
    candidates = [named] if named else [*_NAMES, playwright.chromium.executable_path]
    return next(filter(None, map(shutil.which, candidates)), None)


def _installers() -> list[list[str]]:
    """The system's package comes first where it can be had, as it brings the libraries that the browser needs."""
    apt = "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium"
    system = [["sh", "-c", apt]] if os.geteuid() == 0 and shutil.which("apt-get") else []
    return [*system, [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]


def main() -> None:
    with sync_playwright() as playwright:
        for installer in [] if os.environ.get(BROWSER_VARIABLE) else _installers():
            if not find_browser(playwright):
                print(f"Installing Chromium: {shlex.join(installer)}", file=sys.stderr)
                subprocess.run(installer)
        if not find_browser(playwright):
            print(f"No Chromium for the browser tests: install one, or set {BROWSER_VARIABLE}.", file=sys.stderr)


if __name__ == "__main__":
    main()
