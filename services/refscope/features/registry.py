"""The list of features. It names their modules, so that a command imports only the feature that it runs."""

from importlib import import_module
from typing import Any, NamedTuple

from refscope.features.feature import Feature


class FeatureEntry(NamedTuple):
    """`module`, under `refscope.features`, declares the feature under its name in capitals.

    `command` asks for the default command, and is its line in `refscope --help`.
    """

    name: str
    module: str
    command: str | None = None

    def load(self) -> Feature[Any, Any]:
        feature: Feature[Any, Any] = getattr(import_module(f"refscope.features.{self.module}"), self.name.upper())
        return feature


FEATURES = (
    FeatureEntry("search", "searching"),
    FeatureEntry("facets", "searching"),
    FeatureEntry("files", "counting"),
    FeatureEntry("counts", "counting"),
    FeatureEntry("suggest", "suggest"),
    FeatureEntry("explain", "suggest"),
    FeatureEntry("file", "viewing"),
    FeatureEntry("extent", "viewing"),
    FeatureEntry("tree", "browse"),
    FeatureEntry("paths", "browse"),
    FeatureEntry("origin", "origins"),
    FeatureEntry("digests", "origins"),
    FeatureEntry("landmarks", "origins"),
    FeatureEntry("symbol", "symbol", "Say what the C++ name at a place means."),
    FeatureEntry("navigate", "navigation"),
    FeatureEntry("outline", "navigation"),
    FeatureEntry("lookup", "navigation"),
    FeatureEntry("record", "record", "Show what a TableGen record holds."),
    FeatureEntry("about", "ranking", "Find a function by what it does."),
    FeatureEntry("similar", "ranking", "Find the functions most like one."),
    FeatureEntry("diff", "diff"),
    FeatureEntry("callers", "calls"),
    FeatureEntry("callees", "calls"),
    FeatureEntry("locate", "locate"),
    FeatureEntry("impact", "impact"),
    FeatureEntry("trace", "trace", "Go from what a compiler printed to the code."),
    FeatureEntry("recognise", "trace"),
    FeatureEntry("breaks", "breaks"),
)
