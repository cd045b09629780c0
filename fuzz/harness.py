"""Runs one target under atheris: `python -m fuzz.harness TARGET [libFuzzer's arguments]`."""

import sys

import atheris

if __name__ == "__main__":
    with atheris.instrument_imports(include=["refscope"]):
        from fuzz.targets import TARGETS
        from refscope.languages.registry import analyser_of
        from refscope.model import LANGUAGES

        # Analysers are imported on first use, which would leave them uninstrumented.
        for language in LANGUAGES:
            analyser_of(language)
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
