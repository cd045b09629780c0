"""Requests that are answered in full or raise. The server reports most failures inside a reply of status 200."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_chain, wait_random

from refscope.errors import RefscopeError, StoreFullError, UnavailableError
from refscope.store.elastic.adapters import JSON, NDJSON, NoReplyError, Product, Reply, adapter_for, identify
from refscope.store.elastic.address import Address
from refscope.store.elastic.logins import missing_privilege, rejected_login
from refscope.store.elastic.replies import (
    BulkReply,
    Cause,
    ErrorReply,
    MultiGetReply,
    RefreshReply,
    SearchReply,
    ServerDocument,
)

T = TypeVar("T")
A = TypeVar("A")

# Seconds between attempts. A user is waiting for a read, so it gives up soon. A write outlasts a burst of load.
_READ_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
_WRITE_PAUSES = (*_READ_PAUSES, 3.2, 6.4, 6.4, 6.4)
# Attempts with no reply at all: enough to replace a stale keep-alive connection, yet quick if the server is down.
_LOST_REPLIES = 3
_REASON_LENGTH = 300


class RefusedError(UnavailableError):
    """Asking again at once would not help. `kind` is the server's name for the cause."""

    kind = ""


class _TransientError(UnavailableError):
    """Overload, or shards on the move."""


class Client:
    def __init__(self, address: Address, seconds: float) -> None:
        self.address = address
        self._seconds = seconds
        self._server = f"the search server at {address.origin}"
        self.product = self._retry(self._identify, _READ_PAUSES)
        self._adapter = adapter_for(self.product, address)

    def read(self, target: str, shape: type[T]) -> T:
        return self._retry(lambda: self._exchange("GET", target, None, shape), _READ_PAUSES)

    def administer(self, method: str, target: str, body: object = None) -> None:
        encoded = None if body is None else msgspec.json.encode(body)
        self._retry(lambda: self._exchange(method, target, encoded, msgspec.Raw, slow=True), _WRITE_PAUSES)

    def refresh(self, index: str) -> None:
        """Shows searches every write that has returned."""

        def attempt() -> None:
            if self._exchange("POST", f"/{index}/_refresh", None, RefreshReply, slow=True).shards.failed:
                raise _TransientError(f"{self._server} could not refresh all of its shards")

        self._retry(attempt, _READ_PAUSES)

    def search(self, index: str, body: dict[str, Any], shape: type[SearchReply[T, A]]) -> SearchReply[T, A]:
        encoded = msgspec.json.encode({"track_total_hits": False, **body})

        def attempt() -> SearchReply[T, A]:
            reply = self._exchange("POST", f"/{index}/_search?allow_partial_search_results=false", encoded, shape)
            # A shard with no live copy is not always counted as failed.
            if reply.timed_out or reply.shards.failed or reply.shards.successful < reply.shards.total:
                raise _TransientError(f"{self._server} answered from only part of its shards")
            return reply

        return self._retry(attempt, _READ_PAUSES)

    def get(
        self, index: str, ids: Sequence[str], fields: str, shape: type[MultiGetReply[T]]
    ) -> list[ServerDocument[T]]:
        """One document an id, in order, refreshed or not. A missing one has `found` false."""
        encoded = msgspec.json.encode({"ids": ids})

        def attempt() -> list[ServerDocument[T]]:
            documents = self._exchange("POST", f"/{index}/_mget?stored_fields={fields}", encoded, shape).docs
            for document in documents:
                if document.found is None:
                    raise self._explain(503, document.error or Cause())
            if len(documents) != len(ids):
                raise _TransientError(f"{self._server} answered in part")
            return documents

        return self._retry(attempt, _READ_PAUSES)

    def write(self, index: str, actions: Sequence[bytes]) -> None:
        """Unconditional bulk actions. Only those that were turned down are sent again."""
        pending = list(actions)

        def attempt() -> None:
            outcomes = list(self._bulk(index, pending))
            failures = [outcome for outcome in outcomes if isinstance(outcome, RefscopeError)]
            pending[:] = [a for a, outcome in zip(pending, outcomes, strict=True) if isinstance(outcome, RefscopeError)]
            if failures:
                raise next((error for error in failures if not isinstance(error, _TransientError)), failures[0])

        self._retry(attempt, _WRITE_PAUSES)

    def write_if(self, index: str, action: bytes) -> bool | None:
        """One conditional action. None: it met a conflict, which may be with an earlier attempt of its own."""
        attempts = 0

        def attempt() -> bool | None:
            nonlocal attempts
            attempts += 1
            (outcome,) = self._bulk(index, [action])
            if isinstance(outcome, RefusedError) and outcome.kind == "version_conflict_engine_exception":
                return False if attempts == 1 else None
            if outcome:
                raise outcome
            return True

        return self._retry(attempt, _WRITE_PAUSES)

    def close(self) -> None:
        self._adapter.close()

    def _identify(self) -> Product:
        answer = identify(self.address, self._seconds)
        if isinstance(answer, Reply):
            raise self._explain_reply(answer)
        return answer

    def _bulk(self, index: str, actions: Sequence[bytes]) -> Iterator[RefscopeError | None]:
        # Without `require_alias`, a late write to a deleted index would make a new one with guessed mappings.
        target = f"/{index}/_bulk?require_alias=true&timeout=2s&filter_path=items.*.status,items.*.error"
        items = self._exchange("POST", target, b"".join(actions), BulkReply, NDJSON, slow=True).items
        if len(items) != len(actions):
            raise _TransientError(f"{self._server} answered in part")
        for item in items:
            ((action, outcome),) = item.items()
            done = outcome.status < 300 or (action == "delete" and outcome.status == 404)
            yield None if done and not outcome.error else self._explain(outcome.status, outcome.error or Cause())

    def _exchange(
        self, method: str, target: str, body: bytes | None, shape: type[T], media_type: str = JSON, slow: bool = False
    ) -> T:
        reply = self._adapter.send(method, target, body, media_type, self._seconds * (3 if slow else 1))
        if reply.status >= 300:
            raise self._explain_reply(reply)
        try:
            return msgspec.json.decode(reply.body, type=shape)
        except msgspec.DecodeError as error:
            raise _TransientError(f"{self._server} sent a reply that cannot be read ({error})") from None

    def _retry(self, attempt: Callable[[], T], pauses: Sequence[float]) -> T:
        """Tries again after each pause, with jitter. The clients' own retries cannot see a partial answer."""
        lost_replies = 0

        def is_worth_retrying(error: BaseException) -> bool:
            nonlocal lost_replies
            if isinstance(error, NoReplyError):
                lost_replies += 1
                return not error.timed_out and lost_replies < _LOST_REPLIES
            return isinstance(error, _TransientError)

        retrying = Retrying(
            retry=retry_if_exception(is_worth_retrying),
            stop=stop_after_attempt(len(pauses) + 1),
            wait=wait_chain(*(wait_random(pause / 2, pause) for pause in pauses)),
            reraise=True,
        )
        try:
            return retrying(attempt)
        except NoReplyError as error:
            if error.timed_out:
                raise UnavailableError(f"{self._server} did not answer in time") from None
            raise UnavailableError(f"cannot reach {self._server}: {error}") from None
        except _TransientError as error:
            raise UnavailableError(str(error)) from None

    def _explain_reply(self, reply: Reply) -> RefscopeError:
        try:
            error = msgspec.json.decode(reply.body, type=ErrorReply).error
        except (msgspec.DecodeError, UnicodeDecodeError):
            error = ""
        return self._explain(reply.status, error if isinstance(error, Cause) else Cause(reason=error))

    def _explain(self, status: int, cause: Cause) -> RefscopeError:
        causes = list(_flatten(cause))
        reasons = "; ".join(dict.fromkeys(each.reason for each in causes if each.reason))
        detail = f"{cause.type or f'status {status}'}: {reasons[:_REASON_LENGTH]}".removesuffix(": ")
        if (cause.type == "cluster_block_exception" and status == 429) or "No space left on device" in reasons:
            return StoreFullError(f"the disk of {self._server} is full; free some space and try again ({detail})")
        if status == 401:
            message = f"{self._server} {rejected_login(self.address)}"
        elif cause.type == "security_exception" and (lack := missing_privilege(self.address, reasons)):
            message = f"{self._server} refused a request: {lack}"
        elif cause.type == "index_not_found_exception":
            message = (
                f"the indices of {self.address.location} have been deleted; "
                "restore them, or restart refscope to begin with an empty store"
            )
        elif status == 429:
            return _TransientError(f"{self._server} is overloaded ({detail})")
        elif status >= 500 and cause.type != "security_exception":
            return _TransientError(f"{self._server} cannot answer now ({detail})")
        else:
            message = f"{self._server} refused a request ({detail})"
        error = RefusedError(message)
        error.kind = cause.type
        return error


def bulk_action(verb: str, target: dict[str, Any], document: object = None) -> bytes:
    lines = [{verb: target}] if document is None else [{verb: target}, document]
    return _encoder.encode_lines(lines)


def _flatten(cause: Cause) -> Iterator[Cause]:
    yield cause
    for inner in (*cause.root_cause, *filter(None, [cause.caused_by])):
        yield from _flatten(inner)


_encoder = msgspec.json.Encoder()
