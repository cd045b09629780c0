"""Where the search server is and how to be let in, with the secrets kept apart from what may be shown."""

import base64
import re
import ssl
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes, urlsplit

from refscope.errors import InputError
from refscope.settings import Settings

_DEFAULT_PREFIX = "refscope"
# No dot: one separates the prefix from the rest of an index's name, so two stores cannot collide.
_PREFIX = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str  # an IPv6 address has no brackets
    port: int
    prefix: str
    tls: ssl.SSLContext | None
    headers: dict[str, str] = field(repr=False)

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @property
    def location(self) -> str:
        return f"{self.origin}/{self.prefix}"


def parse_address(settings: Settings) -> Address:
    """No error quotes the URL: in a malformed one, any part may be the password."""
    try:
        url = urlsplit(settings.store)
        port = url.port or (443 if url.scheme == "https" else 80)
        valid = not (url.query or url.fragment or "@" in url.path) and re.fullmatch(r"[\w.:%-]+", url.hostname or "")
    except ValueError:
        valid = False
    if not valid or not url.hostname:
        raise InputError(
            "REFSCOPE_STORE is not a valid URL; write http(s)://[USER:PASSWORD@]HOST:PORT[/PREFIX], "
            "and percent-encode any / ? # @ in the password"
        )
    prefix = url.path.strip("/") or _DEFAULT_PREFIX
    if not _PREFIX.fullmatch(prefix):
        raise InputError(
            "the path of REFSCOPE_STORE is the prefix of its indices: up to 100 lower-case letters, digits, - and _"
        )
    headers = _authorization(url.username, url.password, settings.store_api_key)
    tls = _tls_context(settings.store_ca_file) if url.scheme == "https" else None
    return Address(url.scheme, url.hostname, port, prefix, tls, headers)


def _authorization(user: str | None, password: str | None, api_key: str) -> dict[str, str]:
    if user and api_key:
        raise InputError("give either a user in REFSCOPE_STORE or REFSCOPE_STORE_API_KEY, not both")
    if api_key:
        if not re.fullmatch(r"[!-~]+", api_key):
            raise InputError("REFSCOPE_STORE_API_KEY must be the key's encoded form, with no spaces")
        return {"authorization": f"ApiKey {api_key}"}
    if user:
        pair = unquote_to_bytes(user) + b":" + unquote_to_bytes(password or "")
        return {"authorization": f"Basic {base64.b64encode(pair).decode()}"}
    return {}


def _tls_context(ca_file: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise InputError(f"REFSCOPE_STORE_CA_FILE ({ca_file}) is not a readable PEM file: {error.strerror}") from None
    # Python 3.13 turns this on, and it rejects the authority that Elasticsearch makes at its first start.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
