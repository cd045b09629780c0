"""Warns of sources whose TableGen an older release linked, which stored fewer facts."""

from refscope.index.globs import Glob
from refscope.links.entities.intrinsics import AsIntrinsic
from refscope.links.entities.reading import TABLEGEN
from refscope.links.entities.target_records import AsTargetRecord
from refscope.links.tablegen.facts import predates_patterns
from refscope.matching.conditions import Target
from refscope.matching.finders import look_up, symbol_lookup


def has_old_links(target: Target) -> bool:
    return any(predates_patterns(member.manifest.derived) for member in target.snapshot.members)


def may_be_newer_entity(target: Target, name: Glob, ignore_case: bool) -> bool:
    """Not if it names an intrinsic or a target's record, which every release has linked, and nothing else."""
    as_intrinsic = AsIntrinsic(target.snapshot, name, ignore_case)
    if not as_intrinsic.intrinsics():
        return not AsTargetRecord(target.snapshot, name, ignore_case).records()
    if as_intrinsic.is_certain:
        return False
    # `ctpop` is short for an intrinsic, and is the name of a DAG node's record.
    records = look_up(target, [symbol_lookup(name, ignore_case)._replace(role="def", languages=TABLEGEN)])
    segments = records.possible_among(range(len(target.snapshot.segments)))
    records.expect_only(segments)
    return any(len(records.find(index).positions) for index in segments)


def warn_of_old_links(target: Target, effect: str) -> None:
    for member, (source, snapshot) in enumerate(zip(target.sources, target.snapshot.members, strict=True)):
        if predates_patterns(snapshot.manifest.derived):
            remedy = f"`refscope reindex {source}` will mend that"
            target.warn(member, f"an older release linked the TableGen of {source}, so {effect}; {remedy}")
