"""Prints each figure as it is measured, as a row of a Markdown table."""


class Report:
    def __init__(self) -> None:
        self.failures: list[str] = []

    def section(self, title: str) -> None:
        print(f"\n## {title}\n\n| measure | refscope | against | ratio | target |\n|---|---|---|---|---|", flush=True)

    def ratio(
        self, measure: str, ours: float, theirs: float, unit: str, against: str, most: float | None = None
    ) -> None:
        ratio = ours / theirs
        met = most is None or 0 < ratio <= most  # zero or less means that the measuring went wrong
        target = "" if most is None else f"{_fraction(most)}{'' if met else ', MISSED'}"
        if not met:
            self.failures.append(measure)
        row = measure, _amount(ours, unit), f"{against} {_amount(theirs, unit)}", _fraction(ratio), target
        print(f"| {' | '.join(row)} |", flush=True)

    def skip(self, measure: str, reason: str) -> None:
        print(f"| {measure} | not run: {reason} | | | |", flush=True)

    def check(self, claim: str, holds: bool) -> None:
        if not holds:
            self.failures.append(claim)
        print(f"| {claim} | {'yes' if holds else 'NO'} | | | |", flush=True)


def _amount(value: float, unit: str) -> str:
    if unit == "bytes":
        return f"{value / 1e6:,.{0 if value >= 1e7 else 1}f} MB"
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _fraction(ratio: float) -> str:
    return f"1/{1 / ratio:.{0 if ratio <= 0.1 else 1}f}" if 0 < ratio <= 0.2 else f"{ratio:.2f}"
