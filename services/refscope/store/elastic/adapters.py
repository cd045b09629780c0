"""All that differs between Elasticsearch and OpenSearch: which official client carries a request."""

import logging
import ssl
from typing import Any, NamedTuple, Protocol

import msgspec
import urllib3

from refscope.errors import UnavailableError
from refscope.store.elastic.address import Address

JSON = "application/json"
NDJSON = "application/x-ndjson"

_CONNECTIONS = 64
_CONNECT_SECONDS = 5
_FAILURE_STATUSES = range(300, 600)
_OLDEST_MAJOR = {"Elasticsearch": 8, "OpenSearch": 2}
# Not `/`, which in Elasticsearch is served by a module that a distribution may lack.
_VERSION_TARGET = "/_nodes/_local?filter_path=nodes.*.version"

# The clients log each request, and a traceback for each failure that is retried or reported anyway.
for _name in ("opensearch", "elastic_transport"):
    logging.getLogger(_name).setLevel(logging.ERROR)


class Reply(NamedTuple):
    status: int
    body: bytes | str


class NoReplyError(Exception):
    """The request may or may not have taken effect."""

    def __init__(self, cause: BaseException) -> None:
        while inner := _wrapped(cause):
            cause = inner
        self.timed_out = isinstance(cause, TimeoutError)
        if isinstance(cause, ssl.SSLCertVerificationError):
            super().__init__(f"its certificate is not trusted ({cause.verify_message}); see REFSCOPE_STORE_CA_FILE")
        else:
            super().__init__(getattr(cause, "strerror", None) or str(cause))


class Product(NamedTuple):
    name: str
    version: str  # empty if this user may not ask


class Adapter(Protocol):
    def send(self, method: str, target: str, body: bytes | None, media_type: str, seconds: float) -> Reply:
        """One attempt. Returns a reply of any status, undecoded, or raises NoReplyError."""

    def close(self) -> None: ...


class _Node(msgspec.Struct):
    version: str


class _Nodes(msgspec.Struct):
    nodes: dict[str, _Node]


def identify(address: Address, seconds: float) -> Product | Reply:
    """Asks with plain HTTP, since each client turns the other's server away. A refusal is returned as it came."""
    timeout = urllib3.Timeout(connect=min(_CONNECT_SECONDS, seconds), read=seconds)
    try:
        with urllib3.PoolManager(ssl_context=address.tls, retries=False, timeout=timeout) as pool:
            response = pool.request("GET", address.origin + _VERSION_TARGET, headers=address.headers)
    except urllib3.exceptions.HTTPError as error:
        raise NoReplyError(error) from None
    name = "Elasticsearch" if response.headers.get("x-elastic-product") == "Elasticsearch" else "OpenSearch"
    if response.status == 403:
        return Product(name, "")
    if response.status in (401, 429) or response.status >= 500:
        return Reply(response.status, response.data)
    try:
        (node,) = msgspec.json.decode(response.data, type=_Nodes).nodes.values()
        major = int(node.version.partition(".")[0])
    except (msgspec.DecodeError, ValueError):
        raise UnavailableError(f"{address.origin} is not an Elasticsearch or OpenSearch server") from None
    if major < _OLDEST_MAJOR[name]:
        raise UnavailableError(
            f"{address.origin} runs {name} {node.version}, and refscope needs {_OLDEST_MAJOR[name]} or later"
        )
    return Product(name, node.version)


def adapter_for(product: Product, address: Address) -> Adapter:
    return _ElasticsearchAdapter(address) if product.name == "Elasticsearch" else _OpenSearchAdapter(address)


class _ElasticsearchAdapter:
    def __init__(self, address: Address) -> None:
        import elastic_transport
        import elasticsearch

        class Undecoded(elastic_transport.JsonSerializer):
            def loads(self, data: bytes) -> Any:
                return data

        self._failures = (elastic_transport.TransportError, elasticsearch.ApiError)
        node = elastic_transport.NodeConfig(
            address.scheme, address.host, address.port, ssl_context=address.tls, connections_per_node=_CONNECTIONS
        )
        self._client = elasticsearch.Elasticsearch(
            [node],
            headers=address.headers,
            max_retries=0,
            retry_on_status=(),
            serializers={JSON: Undecoded(), "application/vnd.elasticsearch+json": Undecoded()},
        )

    def send(self, method: str, target: str, body: bytes | None, media_type: str, seconds: float) -> Reply:
        client = self._client.options(request_timeout=seconds, ignore_status=_FAILURE_STATUSES)
        headers = {"accept": JSON, "content-type": media_type} if body else {"accept": JSON}
        try:
            response = client.perform_request(method, target, headers=headers, body=body)
        except self._failures as error:
            raise NoReplyError(error) from None
        return Reply(response.meta.status, response.body or b"")

    def close(self) -> None:
        self._client.close()


class _OpenSearchAdapter:
    def __init__(self, address: Address) -> None:
        import opensearchpy

        self._failure = opensearchpy.OpenSearchException
        self._connection = opensearchpy.Urllib3HttpConnection(
            address.host,
            address.port,
            use_ssl=address.tls is not None,
            ssl_context=address.tls,
            headers=address.headers,
            pool_maxsize=_CONNECTIONS,
        )

    def send(self, method: str, target: str, body: bytes | None, media_type: str, seconds: float) -> Reply:
        try:
            status, _, text = self._connection.perform_request(
                method,
                target,
                body=body,
                timeout=seconds,
                ignore=_FAILURE_STATUSES,
                headers={"content-type": media_type},
            )
        except self._failure as error:
            raise NoReplyError(error) from None
        return Reply(status, text)

    def close(self) -> None:
        self._connection.close()


def _wrapped(error: BaseException) -> BaseException | None:
    """Each layer wraps the socket's error, and only that one says plainly what happened."""
    if isinstance(error, OSError):
        return None
    candidates = (error.__cause__, *getattr(error, "errors", ()), *error.args, error.__context__)
    return next((candidate for candidate in candidates if isinstance(candidate, Exception)), None)
