"""Each file in samples/ is its own snapshot: without its labels, it must be reprinted as it is. See its README."""

import os
import subprocess
import sys
from hashlib import sha256

import pytest

from deploy.local.services import CHECKOUT
from refscope import compiled
from refscope.links.cpp.keys import RESOLVER_VERSION
from tests.links.resolving import SAMPLES, Tree, read_samples
from tests.support.front_end import needs_compiled_checkout

FILES = read_samples()


@pytest.mark.parametrize("path", FILES)
def test_every_name_has_its_label(path):
    printed = Tree(FILES).reprint(path)
    if os.environ.get("RECORD_SAMPLES"):
        (SAMPLES / path).write_text(printed)
    assert printed == (SAMPLES / path).read_text()


def test_the_labels_are_the_same_when_interpreted():
    needs_compiled_checkout()
    program = (
        "from tests.links.resolving import *; t = Tree(read_samples()); print(*map(t.reprint, t.files), sep='', end='')"
    )
    environment = os.environ | {compiled.VARIABLE: "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=CHECKOUT, env=environment, text=True)
    assert printed == "".join((SAMPLES / path).read_text() for path in FILES)


def test_the_resolver_s_version_is_raised_when_its_answers_change():
    """Stores would otherwise keep the old answers. If only a sample was added, record the digest alone."""
    digest = sha256("".join((SAMPLES / path).read_text() for path in sorted(FILES)).encode()).hexdigest()[:12]
    assert (RESOLVER_VERSION, digest) == (3, "9d49a03713aa")
