"""A resolver keeps the headers that it has read, but a file's answer never depends on what was resolved before it."""

import random

import pytest

from tests.links.resolving import Tree, read_samples

# Few names, so that files declare the same ones in different ways.
DECLARATIONS = """struct $T { $T &$f(); int $v; };
struct $T : $T { virtual $T *$f(int); };
struct $T;
using $T = $T;
$T $f($T);
$T $f(int, int = 0);
extern $T $v;
auto $f() { return $T(); }
enum { $v };
template <class X> struct Box { X $f(); };
template <> struct Box<$T> { $T $f(); };
namespace $n { struct $T { int $v; }; $T $f($T); }
namespace $n { using ::$f; }
using namespace $n;
using $n::$T;
#define MAKE(x) $T x##$f();
#define TYPE $T
#undef TYPE
MAKE(my)
TYPE $v;
void use($T x) { x.$f().$v; $f(x).$v; $n::$f($v); my$f().$v; }
void use(Box<$T> x, TYPE *y) { x.$f().$v; y->$f(1)->$v; }""".splitlines()
NAMES = {"$T": "ABC", "$f": "fg", "$v": "uv", "$n": "mn"}


def random_files(chance):
    """Headers and a fragment that include each other at random, cycles too, and sources that include them."""
    included = [*(f"{number}.h" for number in range(5)), "part.def"]

    def text():
        lines = [f'#include "{path}"' for path in chance.sample(included, chance.randrange(4))]
        joined = "\n".join([*lines, *chance.choices(DECLARATIONS, k=10), ""])
        for blank, names in NAMES.items():
            while blank in joined:
                joined = joined.replace(blank, chance.choice(names), 1)
        return joined

    return {path: text() for path in [*included, "a.cpp", "b.cpp"]}


def check_any_order(files, chance):
    alone = {path: Tree(files).resolve(path) for path in files}
    for forgets in (False, True):
        shared = Tree(files)
        for path in chance.sample([*files, *files], 2 * len(files)):
            assert shared.resolve(path) == alone[path], path
            if forgets:
                shared.resolver.make_room(chance.randrange(shared.resolver.tokens_kept + 1))


def test_the_samples():
    check_any_order(read_samples(), random.Random(0))


@pytest.mark.parametrize("seed", range(4))
def test_files_that_declare_the_same_names(seed):
    chance = random.Random(seed)
    check_any_order(random_files(chance), chance)


def test_a_header_that_failed_to_be_read_leaves_nothing_behind():
    files = read_samples()
    tree, expected = Tree(files), Tree(files).resolve("virtuals.cpp")
    header, files["shapes.h"] = files["shapes.h"], "\ud800"
    with pytest.raises(UnicodeError):
        tree.resolve("virtuals.cpp")
    files["shapes.h"] = header
    assert tree.resolve("virtuals.cpp") == expected
