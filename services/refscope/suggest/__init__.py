"""Help while typing a query, and after one that found nothing."""

from refscope.suggest.answers import Advice, Suggestion, Suggestions

__all__ = ["Advice", "Suggestion", "Suggestions"]
