#!/bin/sh
# Makes .venv if it is missing, and installs this checkout into it with the extra named in $1, if any.
set -eu
cd "$(dirname "$0")/.."

find_python() {
    for candidate in "$@"; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "refscope needs Python 3.11 or later (tried: $*). Name one with PYTHON=/path/to/python." >&2
    exit 2
}

if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
    if [ -n "${PYTHON:-}" ]; then
        python=$(find_python "$PYTHON")
    else
        python=$(find_python python3 python3.15 python3.14 python3.13 python3.12 python3.11 python)
    fi
    echo "Creating .venv with $python" >&2
    if "$python" -c 'import ensurepip' 2>/dev/null; then
        "$python" -m venv .venv
    else
        # Debian and Ubuntu package ensurepip apart from Python.
        "$python" -m venv --without-pip .venv
        "$python" -m pip --python .venv/bin/python install --quiet pip || {
            echo "This Python has neither ensurepip nor pip. On Debian or Ubuntu: apt install python3-venv" >&2
            exit 2
        }
    fi
fi

echo "Installing refscope${1:+[$1]} into .venv" >&2
# `make compile` compiles for the targets that run refscope. Here it would hold up the others, and pip would hide errors.
REFSCOPE_INTERPRET=1 .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}"
