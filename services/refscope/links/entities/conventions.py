"""How LLVM would spell a name that the source's TableGen does not define."""

from collections.abc import Iterator

from refscope.index.globs import Glob, join_globs
from refscope.index.searchable import Searchable
from refscope.links.entities.intrinsics import AsIntrinsic
from refscope.links.entities.reading import CPP, MIR, EntitySpelling
from refscope.links.entities.target_records import CLASS_SUFFIXES, AsTargetRecord, names_dag_nodes
from refscope.links.tablegen.facts import INTRINSIC_PREFIX
from refscope.links.tablegen.lookup import lower_case


def conventional_spellings(snapshot: Searchable, name: Glob, ignore_case: bool) -> Iterator[EntitySpelling]:
    as_intrinsic, as_record = AsIntrinsic(snapshot, name, ignore_case), AsTargetRecord(snapshot, name, ignore_case)
    yield from as_intrinsic.conventional_spellings()
    if as_intrinsic.is_certain:
        return
    qualifier, plain = name.split_qualifier()
    if qualifier is not None and (names_dag_nodes(qualifier) or as_record.namesakes()):
        yield EntitySpelling(name)
        return
    # A function that merely shares an intrinsic's bare name is another thing.
    stems = {entity.record.removeprefix(INTRINSIC_PREFIX) for entity in as_intrinsic.intrinsics()}
    yield EntitySpelling(plain, None, (lambda symbol: symbol not in stems) if stems else None)
    class_name = as_record.class_name
    record = class_name or plain
    if record.literal is None and not class_name:
        return
    yield from (EntitySpelling(join_globs(record, suffix), CPP) for suffix in CLASS_SUFFIXES)
    if class_name:
        yield EntitySpelling(record)
    # In lower case, a plain word such as `ADD` would be one of IR's keywords.
    if class_name or not str(record).isalpha():
        yield EntitySpelling(lower_case(record), MIR)
