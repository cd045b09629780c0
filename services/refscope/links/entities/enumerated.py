"""Records that do not state the namespace in which a TableGen backend lists them."""

import re

from refscope.index.globs import Glob
from refscope.links.entities.reading import Reading
from refscope.links.entities.target_records import AsTargetRecord

# Clang's diagnostics, a driver's options, and a target's features.
_ENUMERATED = re.compile(r"diag::(\w+)|options::OPT_(\w+)|\w+::((?:Feature|Tuning|Tune)[A-Z0-9]\w*|Has\w+Ops)")


class AsEnumerated(Reading):
    def defined_as(self) -> list[Glob]:
        if self.qualifier is None or (plain := self.plain.literal) is None:
            return []
        found = _ENUMERATED.fullmatch(f"{self.qualifier.split_qualifier()[1]}::{plain}")
        if not found or AsTargetRecord(self.snapshot, self.name, self.ignore_case).records():
            return []
        return [Glob.of(found[found.lastindex or 0])]
