"""Help while typing a query, and after one that found nothing."""

from refscope.suggest.answers import Advice, Suggestion, Suggestions
from refscope.suggest.completion import suggest
from refscope.suggest.explanation import explain_empty

__all__ = ["Advice", "Suggestion", "Suggestions", "explain_empty", "suggest"]
