"""Warns of sources whose TableGen an older release linked, which stored fewer facts."""

from refscope.links.tablegen.facts import predates_patterns
from refscope.matching.conditions import Target


def warn_of_old_links(target: Target, effect: str) -> None:
    for member, (source, snapshot) in enumerate(zip(target.sources, target.snapshot.members, strict=True)):
        if predates_patterns(snapshot.manifest.derived):
            remedy = f"`refscope reindex {source}` will mend that"
            target.warn(member, f"an older release linked the TableGen of {source}, so {effect}; {remedy}")
