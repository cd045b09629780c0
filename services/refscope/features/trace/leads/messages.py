"""Follows a message to the code that prints it, and one about an MLIR operation to the records behind it."""

import re
from collections.abc import Collection

from propcache import cached_property

from refscope.features.trace.leads.chunks import CodeChunks
from refscope.features.trace.leads.findings import MOST_RIVALS, Finding, Outcome, function_of, nowhere, of_rivals
from refscope.features.trace.leads.printers import Effort, Printer, find_printers
from refscope.features.trace.leads.tree import Tree
from refscope.features.trace.reading.clues import Message
from refscope.links.tablegen.messages import Constraint, Operation, read_messages

# What mlir-tblgen's verifiers and parsers print. A constraint's summary follows the first three.
_GENERATED = re.compile(
    r"(?:(?:operand|result) #\d+|'\w+') must be (?P<type>.*), but got "
    r"|(?:attribute '\w+' failed to satisfy|(?:region|successor) #\d+ (?:\S+ )?failed to verify)"
    r" constraint: (?P<other>.*)"
    r"|failed to verify that (?P<trait>.*)"
    r"|requires attribute '\w+'$|(?:operand|result) group starting at #"
    r"|'\w+' attribute for specifying \w+ segments must"
    r"|`\w+` clause can appear at most once"
)
# The generated parser of a type or an attribute names its record.
_PARAMETER = re.compile(r"failed to parse (\w+) parameter '\w+' which is to be a ")
# A line with no mark of its own counts only if the code explains this share of it.
_NEARLY_ALL = 0.8
_MOST_RANKED = 100


class MessageFinder:
    """`functions` are the names of those in the paste's frames, which tell apart the places that print the same."""

    def __init__(self, tree: Tree, functions: Collection[str]) -> None:
        self._tree, self._functions = tree, functions
        self.effort = Effort()

    @cached_property
    def chunks(self) -> CodeChunks:
        return CodeChunks(self._tree)

    @cached_property
    def _operations(self) -> dict[str, list[Operation]]:
        by_name: dict[str, list[Operation]] = {}
        for messages in read_messages(self._tree.snapshot):
            for operation in messages.operations:
                by_name.setdefault(operation.name, []).append(operation)
        return by_name

    def printers(self, text: str, nearly_all: bool = False) -> list[Printer]:
        least = len(text) * _NEARLY_ALL * nearly_all
        return [each for each in find_printers(self.chunks, text, self.effort) if each.fit.explained >= least]

    def follow(self, message: Message) -> Outcome:
        operations = self._operations.get(message.operation, [])[:MOST_RIVALS] if message.operation else []
        records = [Finding(self._tree.hit(each.place), "error", each.name, "operation") for each in operations]
        if parameter := _PARAMETER.match(message.text):
            hits = [hit for hit in self._tree.definitions(parameter[1]) if hit.language == "tablegen"][:MOST_RIVALS]
            if hits:
                return Outcome([*(Finding(hit, "error", parameter[1], "definition") for hit in hits), *records])
        if operations and (generated := _GENERATED.match(message.text)):
            summary = generated["type"] or generated["other"] or generated["trait"]
            constraints = dict.fromkeys(each for one in operations for each in one.constraints if _says(each, summary))
            if constraints or not generated.lastgroup:
                named = ((self._tree.hit(each.place), each.name) for each in constraints)
                return Outcome([*records, *(Finding(hit, "error", name, "constraint") for hit, name in named)])
        printed = self.ranked(self.printers(message.text, message.is_tentative), operations, message.project)
        if records and _GENERATED.match(message.text):
            return Outcome([*records, *printed.findings], "none of the operation's constraints says this")
        if records and not printed.findings:
            return Outcome(records, printed.remark)
        if message.operation and not self._operations and _GENERATED.match(message.text):
            return Outcome(printed.findings, missing_records("MLIR's operations", self._tree))
        return Outcome([*printed.findings, *records], printed.remark)

    def ranked(self, printers: list[Printer], operations: Collection[Operation] = (), project: str = "") -> Outcome:
        """Among rivals, one in a function of the stack dump or in the operation's dialect or class, comes first."""
        if not printers:
            return nowhere("no string literals here make up that message")
        classes = {each.class_name for each in operations}
        dialects = {each.name.partition(".")[0].replace("_", "") for each in operations}

        def is_in_dialect(path: str) -> bool:
            return any(each in dialects or each.removesuffix("ir") in dialects for each in path.lower().split("/"))

        def rank(finding: Finding) -> tuple[bool, ...]:
            hit, is_of_class = finding.hit, not classes.isdisjoint(finding.name.split("::"))
            return hit.function in self._functions, is_in_dialect(hit.path), is_of_class, hit.path.startswith(project)

        if any(is_in_dialect(each.place.path) for each in printers):
            printers = [
                each for each in printers if is_in_dialect(each.place.path) or "/Dialect/" not in each.place.path
            ]
        hits = (self._tree.hit(each.place) for each in printers[:_MOST_RANKED])
        findings = sorted((Finding(hit, "error", function_of(hit), "message") for hit in hits), key=rank, reverse=True)
        return of_rivals(findings[:MOST_RIVALS], len(printers))


def _says(constraint: Constraint, printed: str | None) -> bool:
    """Releases differ in whether a variadic operand's summary says so."""
    return constraint.summary.removeprefix("variadic of ") == (printed or "").removeprefix("variadic of ")


def missing_records(what: str, tree: Tree) -> str:
    name = tree.source.name
    return f"{name} has no table of {what}: it lacks their .td files, or needs `refscope reindex {name}`"
