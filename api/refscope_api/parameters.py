"""A request's query string and path, read into a Struct."""

import functools
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from flask import request
from msgspec import Struct, inspect

from refscope.errors import InputError

P = TypeVar("P", bound=Struct)


def _bare(kind: inspect.Type) -> inspect.Type:
    return kind.type if isinstance(kind, inspect.Metadata) else kind


@functools.cache
def _kinds(shape: type[Struct]) -> dict[str, inspect.Type]:
    return {field.encode_name: _bare(inspect.type_info(field.type)) for field in msgspec.structs.fields(shape)}


def _pairs() -> list[tuple[str, str]]:
    try:
        return parse_qsl(request.query_string.decode(), keep_blank_values=True, errors="strict")
    except UnicodeError:
        raise InputError("the query string is not UTF-8") from None


def _explain(error: msgspec.ValidationError, kinds: Mapping[str, inspect.Type]) -> str:
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", str(error)):
        return f"the parameter {missing[1]} is required"
    reason, _, place = str(error).rpartition(" - at `$.")
    name = re.split(r"\W", place)[0]
    kind = kinds.get(name)
    match _bare(kind.types[0]) if isinstance(kind, inspect.UnionType) else kind:
        case inspect.LiteralType(values=values):
            return f"{name} must be one of {', '.join(map(str, values))}"
        case inspect.IntType(ge=int(least), le=int(most)):
            return f"{name} must be a whole number from {least:,} to {most:,}"
        case inspect.BoolType():
            return f"{name} must be true or false"
        case _:
            return f"{name} is not valid: {reason}"


def read_parameters(shape: type[P], from_path: Mapping[str, str], refuse_unknown: bool) -> P:
    """An empty value counts as absent, unless the parameter is plain text."""
    kinds = _kinds(shape)
    given: dict[str, Any] = dict(from_path)
    for name, value in _pairs():
        kind = kinds.get(name)
        if kind is None:
            if refuse_unknown:
                known = ", ".join(sorted(kinds.keys() - from_path.keys())) or "none"
                raise InputError(f"there is no parameter {name!r}; this route takes {known}")
        elif not value and not isinstance(kind, inspect.StrType):
            continue
        elif isinstance(kind, inspect.VarTupleType):
            given.setdefault(name, []).append(value)
        elif name in given:
            raise InputError(f"the parameter {name} is given more than once")
        else:
            given[name] = value
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_explain(error, kinds)) from None
