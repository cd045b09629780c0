"""A feature's parameters as Click's arguments and options, and their values as the feature's Struct."""

import os
import sys
from collections.abc import Collection
from typing import Any, BinaryIO

import click
import msgspec
from msgspec import inspect

from refscope.errors import InputError, TooLargeError
from refscope.features.feature import (
    MAX_UPLOAD_BYTES,
    A,
    CompoundArgument,
    Feature,
    P,
    Parameter,
    QueryParameters,
    describe_parameters,
)
from refscope.inputs.paths import printable
from refscope_cli.arguments import TEXT, Count


def takes_query(feature: Feature[P, A]) -> bool:
    return issubclass(feature.parameters, QueryParameters) and "q" in feature.arguments


def _click_type(kind: inspect.Type) -> click.ParamType[Any]:
    match kind:
        case inspect.StrType():
            return TEXT
        case inspect.IntType(ge=least, le=most):
            return Count(most, least)
        case inspect.FloatType():
            return click.FLOAT
        case inspect.LiteralType(values=values):
            return click.Choice(values)
        case inspect.BytesType():
            return click.File("rb")
        case inspect.VarTupleType(item_type=item):
            return _click_type(item)
    raise TypeError(f"the command line cannot take a {kind}")


def _argument(parameter: Parameter) -> click.Argument:
    settings: dict[str, Any] = {"type": _click_type(parameter.type), "required": parameter.required}
    if isinstance(parameter.type, inspect.VarTupleType):
        settings["nargs"] = -1
    return click.Argument([parameter.name], **settings)


def _option(parameter: Parameter) -> click.Option:
    name, kind = parameter.name.replace("_", "-"), parameter.type
    if isinstance(kind, inspect.BoolType):
        flags = f"--{name}/--no-{name}" if parameter.default else f"--{name}"
        return click.Option([flags], is_flag=True, default=parameter.default, help=parameter.description)
    settings: dict[str, Any] = {"type": _click_type(kind), "required": parameter.required}
    if not isinstance(kind, inspect.LiteralType):
        settings["metavar"] = "N" if isinstance(kind, inspect.IntType | inspect.FloatType) else name[0].upper()
    if isinstance(kind, inspect.VarTupleType):
        return click.Option([f"--{name}"], multiple=True, help=f"{parameter.description} Repeatable.", **settings)
    if parameter.default and not parameter.required:
        settings |= {"default": parameter.default, "show_default": True}
    return click.Option([f"--{name}"], help=parameter.description, **settings)


def click_parameters(feature: Feature[P, A], omitted: Collection[str]) -> list[click.Parameter]:
    remaining = {each.name: each for each in describe_parameters(feature.parameters)}
    arguments = []
    for argument in feature.arguments:
        if isinstance(argument, CompoundArgument):
            arguments.append(click.Argument([argument.names[0]], metavar=argument.metavar, type=TEXT))
            remaining = {name: each for name, each in remaining.items() if name not in argument.names}
        elif argument == "q" and takes_query(feature):
            arguments.append(
                click.Argument([remaining.pop("q").name], metavar="QUERY", nargs=-1, required=True, type=TEXT)
            )
        else:
            arguments.append(_argument(remaining.pop(argument)))
    options = [_option(each) for name, each in remaining.items() if name not in (*omitted, feature.file_name)]
    return [*arguments, *options]


def _read_upload(file: BinaryIO, noun: str) -> bytes:
    content = file.read(MAX_UPLOAD_BYTES + 1)
    if not content:
        raise InputError(f"the {noun} is empty")
    if len(content) > MAX_UPLOAD_BYTES:
        raise TooLargeError(f"the {noun} is larger than {MAX_UPLOAD_BYTES:,} bytes")
    return content


def _split(argument: CompoundArgument, text: str) -> dict[str, object]:
    try:
        return dict(zip(argument.names, argument.parse(text), strict=True))
    except ValueError:
        raise click.UsageError(f"{text!r} is not {argument.metavar}.") from None


def read_parameters(feature: Feature[P, A], given: dict[str, Any]) -> P:
    """`given` is what Click parsed. It is checked as the route would check it, so that both refuse the same."""
    values = {name: value for name, value in given.items() if value is not None and value != ()}
    if takes_query(feature):
        values["q"] = " ".join(values["q"])
    for argument in feature.arguments:
        if isinstance(argument, CompoundArgument):
            values |= _split(argument, values[argument.names[0]])
    if feature.upload:
        file = values[feature.upload]
        values[feature.upload] = _read_upload(file, feature.upload)
        if feature.file_name and file is not sys.stdin.buffer:
            values[feature.file_name] = printable(os.path.basename(file.name))
    try:
        return msgspec.convert(values, feature.parameters)
    except msgspec.ValidationError as error:
        raise InputError(f"an argument is not valid: {error}") from None
