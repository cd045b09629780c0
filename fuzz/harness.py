"""Runs one target under atheris: `python -m fuzz.harness TARGET [libFuzzer's arguments]`."""

import sys

import atheris

if __name__ == "__main__":
    with atheris.instrument_imports(include=["refscope"]):
        # The registry imports these late, which would leave them uninstrumented.
        import refscope.languages.cpp
        import refscope.languages.llvm
        import refscope.languages.tablegen  # noqa: F401
        from fuzz.targets import TARGETS
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
