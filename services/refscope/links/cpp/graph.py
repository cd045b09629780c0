"""What follows from which files include which. Each function takes linear time, cycles or not."""

import hashlib
import posixpath
from collections import deque
from collections.abc import Iterable, Iterator, Mapping

import msgspec

from refscope.links.cpp.fragments import GENERATED, is_compiled_alone, is_fragment

# Each file's includes, as spelled, with the path of each that was found. Every such path is a key too.
Graph = Mapping[str, Mapping[str, str]]


def digest_of(*parts: object) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=16).digest()


def visible_digests(graph: Graph, interfaces: Mapping[str, bytes], known: Mapping[str, bytes] = {}) -> dict[str, bytes]:
    """For each file, a digest of the path, interface and includes of itself and of all that it reaches.

    The files of a cycle reach the same files, so they share one digest. It covers each of them, and the digests of
    what they include outside the cycle. Those are known by then, as components come after all that they reach.

    The digests that are `known` are taken as they are. With a file, they must hold all that it reaches.
    """
    digests = dict(known)
    unknown = {
        path: [target for target in graph[path].values() if target not in known] for path in graph.keys() - known
    }
    for component in _components(unknown):
        members = [
            (path, interfaces[path], graph[path], [digests.get(target) for target in graph[path].values()])
            for path in sorted(component)
        ]
        digests.update(dict.fromkeys(component, digest_of(members)))
    return digests


def _components(graph: Mapping[str, list[str]]) -> Iterator[list[str]]:
    """Tarjan's strongly connected components, without recursion.

    A file waits on a stack from its first visit. `lowest` is the lowest place on that stack that it is known to reach.
    If that is still its own place when all its includes are done, it and the files above it are a component.
    """
    waiting: list[str] = []
    lowest: dict[str, int] = {}
    finished = len(graph)

    def visit(path: str) -> tuple[str, int, Iterator[str]]:
        lowest[path] = len(waiting)
        waiting.append(path)
        return path, lowest[path], iter(graph[path])

    for start in graph:
        trail = [] if start in lowest else [visit(start)]
        while trail:
            path, place, targets = trail[-1]
            for target in targets:
                if target not in lowest:
                    trail.append(visit(target))
                    break
                lowest[path] = min(lowest[path], lowest[target])
            else:
                trail.pop()
                if lowest[path] < place:
                    includer = trail[-1][0]
                    lowest[includer] = min(lowest[includer], lowest[path])
                else:
                    component = waiting[place:]
                    del waiting[place:]
                    lowest.update(dict.fromkeys(component, finished))
                    yield component


def choose_includers(graph: Graph) -> dict[str, str]:
    """For each fragment that is included, the file from which it is read: a stored one that is no fragment.

    That is a file of the same stem and folder, or else a header, or else the first by path. A fragment that only
    other fragments include is read from where the nearest of those is.
    """
    direct: dict[str, list[str]] = {}
    for path, includes in graph.items():
        if not is_fragment(path) and not path.startswith(GENERATED):
            for fragment in filter(is_fragment, includes.values()):
                direct.setdefault(fragment, []).append(path)
    chosen = {fragment: _best_includer(fragment, direct[fragment]) for fragment in sorted(direct)}
    queue = deque(chosen)
    while queue:
        fragment = queue.popleft()
        for inner in filter(is_fragment, graph[fragment].values()):
            if inner not in chosen:
                chosen[inner] = chosen[fragment]
                queue.append(inner)
    return chosen


def _best_includer(fragment: str, paths: list[str]) -> str:
    stem = posixpath.splitext(fragment)[0]
    return min(paths, key=lambda path: (posixpath.splitext(path)[0] != stem, is_compiled_alone(path), path))


def reachable(graph: Graph, starts: Iterable[str]) -> set[str]:
    """These files, and all that they include at any depth."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for target in graph[waiting.pop()].values():
            if target not in found:
                found.add(target)
                waiting.append(target)
    return found
