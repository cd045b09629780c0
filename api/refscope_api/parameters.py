"""A request's query string and path, read into a Struct.

spectree 3.0 was tried on the same Structs. It refuses a repeatable parameter that is given once (`include=a`) and an
empty one (`limit=`), and searches for the text `%FF` where the query string is not UTF-8.
"""

import functools
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from flask import request
from msgspec import Struct, inspect

from refscope.errors import InputError
from refscope.features.feature import Parameter, describe_parameters

P = TypeVar("P", bound=Struct)


_describe = functools.cache(describe_parameters)


def _pairs() -> list[tuple[str, str]]:
    try:
        return parse_qsl(request.query_string.decode(), keep_blank_values=True, errors="strict")
    except UnicodeError:
        raise InputError("the query string is not UTF-8") from None


def _explain(error: msgspec.ValidationError, known: Mapping[str, Parameter]) -> str:
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", str(error)):
        return f"the parameter {missing[1]} is required"
    reason, _, place = str(error).rpartition(" - at `$.")
    name = re.split(r"\W", place)[0]
    match known[name].type if name in known else None:
        case inspect.LiteralType(values=values):
            return f"{name} must be one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"{name} must be a whole number from {least:,} to {most:,}"
        case inspect.BoolType():
            return f"{name} must be true or false"
        case _:
            return f"{name} is not valid: {reason}"


def read_parameters(shape: type[P], from_path: Mapping[str, str], refuse_unknown: bool) -> P:
    """An empty value counts as absent, unless the parameter is plain text. An upload is left empty."""
    known = {each.name: each for each in _describe(shape) if not each.is_upload}
    given: dict[str, Any] = {each.name: b"" for each in _describe(shape) if each.is_upload}
    given |= from_path
    for name, value in _pairs():
        parameter = known.get(name)
        if parameter is None:
            if refuse_unknown:
                names = ", ".join(sorted(known.keys() - from_path.keys())) or "none"
                raise InputError(f"there is no parameter {name!r}; this route takes {names}")
        elif not value and (parameter.nullable or not isinstance(parameter.type, inspect.StrType)):
            continue
        elif isinstance(parameter.type, inspect.VarTupleType):
            given.setdefault(name, []).append(value)
        elif name in given:
            raise InputError(f"the parameter {name} is given more than once")
        else:
            given[name] = value
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_explain(error, known)) from None
