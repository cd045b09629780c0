"""The declaration of a read-only use case, from which its route, its command and its remote call all follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Generic, Literal, NamedTuple, TypeVar

from msgspec import Meta, Struct, inspect

if TYPE_CHECKING:
    from refscope.index.reader import IndexReader

P = TypeVar("P", bound=Struct)
A = TypeVar("A", bound=Struct)

# Anyone who may read can send this much, so it is far below the limit on an ingest.
MAX_UPLOAD_BYTES = 16 << 20

LineNumber = Annotated[int, Meta(ge=1, le=2**31 - 1)]


class QueryParameters(Struct):
    """The base for a feature that takes a query. Its command joins the query's words, and points at a fault in it."""

    q: Annotated[str, Meta(description="The query.", examples=["all addUse in legalize* functions"])]


class CompoundArgument(NamedTuple):
    """One command-line argument that sets several parameters, such as PATH:LINE.

    `parse` returns their values in the order of `names`, or raises ValueError.
    """

    metavar: str
    names: tuple[str, ...]
    parse: Callable[[str], Sequence[object]]


class Feature(Struct, Generic[P, A], frozen=True, kw_only=True, dict=True):
    """A function of an index, with what the fronts need to offer it. `registry.py` lists them all.

    Each field of `parameters` is a parameter of the route `/api/v1/NAME` and an option of the command, and needs a
    `Meta` with a description. A `bytes` field is an upload: the body of a POST, and a file or `-` on the command line.

    If the answer has `warnings` or a `next_cursor`, they are passed on beside its text renderings too.
    """

    name: str
    summary: str  # one line, and optionally a blank line and more
    tag: str  # its heading in the API reference
    parameters: type[P]
    answer: type[A]
    run: Callable[["IndexReader", P], A]
    # The parameters that the command takes by position, in order.
    arguments: tuple[str | CompoundArgument, ...] = ()
    # What `--format jsonl` prints; by default the whole answer. With no rows, the command exits with 1.
    rows: Callable[[A], Sequence[object]] = lambda answer: [answer]
    # Format name -> the answer as lines of text. The first is the command's default.
    renderings: Mapping[str, Callable[[A], Iterable[str]]] = {}
    # The parameter that defaults to the uploaded file's name.
    file_name: str | None = None
    # What a server advises when the answer is too large to send.
    narrowing: str = "narrow the question, or lower its limit"
    # Who may ask a server: anyone who may read, or only those who may write.
    access: Literal["read", "write"] = "read"

    @cached_property
    def upload(self) -> str | None:
        """The name of the `bytes` parameter, if there is one."""
        uploads = (each.name for each in describe_parameters(self.parameters) if each.is_upload)
        return next(uploads, None)


class Parameter(NamedTuple):
    """A field of a Struct of parameters. `type` is without its annotations, and without None if it is optional."""

    name: str
    type: inspect.Type
    description: str
    required: bool
    nullable: bool
    default: object

    @property
    def is_upload(self) -> bool:
        return isinstance(self.type, inspect.BytesType)


def describe_parameters(struct: type[Struct]) -> list[Parameter]:
    info = inspect.type_info(struct)
    assert isinstance(info, inspect.StructType)
    return [_describe(each) for each in info.fields]


def _describe(field: inspect.Field) -> Parameter:
    kind, description, nullable = field.type, "", False
    while isinstance(kind, inspect.Metadata | inspect.UnionType):
        if isinstance(kind, inspect.Metadata):
            description = description or (kind.extra_json_schema or {}).get("description", "")
            kind = kind.type
        else:
            nullable = kind.includes_none
            kind = kind.types[0]
    return Parameter(field.encode_name, kind, description, field.required, nullable, field.default)
