"""Says which parameters of a read were ignored. Unlike a write, a read answers all the same."""

from urllib.parse import quote as percent_encoded

from flask import Response, request
from msgspec import Struct, structs

from refscope.features.remarks import Remark, advice_of, texts_of
from refscope.model import Page
from refscope.query.quoting import quote
from refscope.query.terms import TERMS_BY_NAME
from refscope.query.values import nearest

_WARNING_HEADER = "Refscope-Warning"
# Keeps the answer's headers within what proxies take.
_MOST_NAMED, _LONGEST = 8, 200


def add_warning_headers(response: Response, warnings: list[str]) -> None:
    for warning in warnings:
        if (value := percent_encoded(warning, safe=" '`:;()*")) not in response.headers.getlist(_WARNING_HEADER):
            response.headers.add(_WARNING_HEADER, value)


def ignored_warnings(shape: type[Struct] | None) -> list[str]:
    known = shape.__struct_encode_fields__ if shape else ()
    return [_remark(name, known).text for name in _ignored(known)]


def with_ignored(answer: Struct, shape: type[Struct]) -> Struct:
    """The answer, warning of those that look like a term or a parameter. Others may be a client's own, as `_=123`."""
    known = shape.__struct_encode_fields__
    said = [_remark(name, known) for name in _ignored(known) if nearest(name, [*known, *TERMS_BY_NAME])]
    if said and (warnings := getattr(answer, "warnings", None)) is not None:
        answer = structs.replace(answer, warnings=[*texts_of(said), *warnings])
    if said and isinstance(answer, Page):
        answer = structs.replace(answer, advice=advice_of(said) + answer.advice)
    return answer


def _ignored(known: tuple[str, ...]) -> list[str]:
    return [name for name in request.args if name not in known][:_MOST_NAMED]


def _remark(name: str, known: tuple[str, ...]) -> Remark:
    text = f"the parameter {name[:_LONGEST]!r} was ignored"
    if "q" in known and name in TERMS_BY_NAME:
        given = {each: request.args[each] for each in _ignored(known) if each in TERMS_BY_NAME}
        terms = [f"{each}:{value if _is_one_value(value) else quote(value)}" for each, value in given.items() if value]
        if len(query := " ".join([request.args.get("q", ""), *terms])) <= _LONGEST:
            return Remark(f"{text}; a term goes in the query, as in `{query}`", query)
        return Remark(f"{text}; a term goes in the query, as {name}:VALUE")
    near = nearest(name, known)
    return Remark(f"{text}; did you mean {near}?" if near else f"{text}; this route takes {', '.join(known) or 'none'}")


def _is_one_value(value: str) -> bool:
    """Such a value keeps its wildcards."""
    return value.split() == [value] and '"' not in value
