"""Help while typing a query, and after one that found nothing."""

from refscope.features.suggest.answers import Advice, Suggestion, Suggestions
from refscope.features.suggest.completion import suggest
from refscope.features.suggest.explanation import explain_empty

__all__ = ["Advice", "Suggestion", "Suggestions", "explain_empty", "suggest"]
