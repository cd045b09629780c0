"""`refscope impact`."""

from refscope.features.impact import IMPACT
from refscope.features.impact.types import Impact
from refscope_cli.arguments import format_option
from refscope_cli.feature_command import feature_command, print_answer
from refscope_cli.terminal import counted, warn


@feature_command(IMPACT)
@format_option("text", "paths", "jsonl")
def impact_command(impact: Impact, output: str) -> int:
    """Say what a patch touches, and which tests to run.

    PATCH is a unified diff, or - for standard input. The source may hold either side of it. `--format paths` prints
    only the lit tests, for llvm-lit. Exits with 1 if there is nothing touched or no test to print.
    """
    print_answer(IMPACT, impact, output)
    if output != "paths":
        return 0 if impact.touched or impact.tests else 1
    if units := sum(test.kind == "unit" for test in impact.tests):
        warn([f"llvm-lit takes no unit test's source, so this leaves out {counted(units, 'unit test')}"])
    return 0 if units < len(impact.tests) else 1
