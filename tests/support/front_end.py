"""For tests of the compiled C++ front end."""

import os

import pytest

from refscope import compiled


def needs_compiled_checkout() -> None:
    if reason := compiled.why_unfit(compiled.FOLDER):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"run `make compile`: {reason}")
