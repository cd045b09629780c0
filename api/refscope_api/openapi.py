"""The OpenAPI description, derived from the operations and from the types that they really send.

The schemas are msgspec's. spectree 3.0 describes every answer as `application/json`, which is wrong for problem
documents and text formats, and renames the schemas that generated clients use (`Hit` becomes `Page.b74f61d.Hit`).
"""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from refscope.features.feature import describe_parameters
from refscope_api.operations import Operation
from refscope_api.problems import PROBLEM_TYPE
from refscope_api.schemas import Problem

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_BYTES = {"type": "string", "format": "binary"}
_FAILURES = {
    "4XX": "The request cannot be answered as it stands; `detail` says why.",
    "503": "The store or the broker cannot answer now. Try again.",
}


def _without_tuples(schema: Any) -> Any:
    """A tuple of like items as an array of fixed length, since many OpenAPI tools misread `prefixItems`."""
    if isinstance(schema, list):
        return [_without_tuples(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if (items := schema.get("prefixItems")) and items.count(items[0]) == len(items):
        schema = {name: value for name, value in schema.items() if name != "prefixItems"} | {"items": items[0]}
    return {name: _without_tuples(value) for name, value in schema.items()}


class _Schemas:
    """Gathers the named schemas that the description refers to."""

    def __init__(self) -> None:
        self.named: Json = {}

    def of(self, shape: Any) -> Json:
        if shape is bytes:
            return _BYTES
        if isinstance(shape, dict):
            return shape
        (schema,), named = msgspec.json.schema_components([shape], ref_template=_REFERENCE)
        for name, definition in named.items():
            if self.named.setdefault(name, definition) != definition:
                raise TypeError(f"two types that the API sends are both called {name}")
        return schema


def _parameters(operation: Operation) -> list[Json]:
    if operation.parameters is None:
        return []
    (whole,) = msgspec.json.schema(operation.parameters)["$defs"].values()
    uploads = {each.name for each in describe_parameters(operation.parameters) if each.is_upload}
    described = []
    for name, schema in whole["properties"].items():
        if name in uploads:
            continue
        # A query string has no null: an optional parameter is just left out.
        for choice in schema.pop("anyOf", ()):
            if choice != {"type": "null"}:
                schema |= choice
        if schema.get("default") is None:
            schema.pop("default", None)
        if "enum" in schema:
            schema["type"] = "string"
        described.append(
            {
                "name": name,
                "in": "path" if f"{{{name}}}" in operation.path else "query",
                "required": name in whole["required"],
                "description": schema.pop("description"),
                "schema": schema,
            }
        )
    return described


def _success(operation: Operation, schemas: _Schemas) -> Json:
    content = {}
    if operation.answer is not None:
        content["application/json"] = {"schema": schemas.of(operation.answer)}
    if operation.text_type:
        content[operation.text_type] = {"schema": {"type": "string"}}
    headers = {name: {"description": text, "schema": {"type": "string"}} for name, text in operation.headers.items()}
    parts = {"description": "Accepted." if operation.status == 202 else "Done.", "content": content, "headers": headers}
    return {name: part for name, part in parts.items() if part}


def _describe(operation: Operation, schemas: _Schemas) -> Json:
    summary, _, description = operation.summary.partition("\n\n")
    problem = {PROBLEM_TYPE: {"schema": schemas.of(Problem)}}
    failures = {status: {"description": text, "content": problem} for status, text in _FAILURES.items()}
    described: Json = {
        "operationId": operation.name,
        "tags": [operation.tag],
        "summary": summary,
        "description": description,
        "parameters": _parameters(operation),
        "responses": {str(operation.status): _success(operation, schemas), **failures},
    }
    if operation.access != "open":
        # Whether a token is needed is the server's setting, so going without one is an alternative.
        described["security"] = [{"token": []}, {}]
    if operation.body:
        content = {media: {"schema": schemas.of(shape)} for media, shape in operation.body.items()}
        described["requestBody"] = {"required": True, "content": content}
    return described


def describe_api(operations: Sequence[Operation]) -> Json:
    schemas = _Schemas()
    paths: dict[str, Json] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _describe(operation, schemas)
    token = {
        "type": "http",
        "scheme": "bearer",
        "description": "REFSCOPE_TOKEN for writes; it or REFSCOPE_READ_TOKEN for reads, where the server asks for one.",
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "refscope", "version": version("refscope"), "description": "Cross-references for LLVM."},
        "tags": [{"name": tag} for tag in dict.fromkeys(operation.tag for operation in operations)],
        "paths": paths,
        "components": {"schemas": _without_tuples(schemas.named), "securitySchemes": {"token": token}},
    }
