"""One node of Elastic's own server: open, or with TLS and a password."""

import base64
import hashlib
import os
import secrets
import ssl
from pathlib import Path

from deploy.local.daemon import HOST, answers
from deploy.local.distribution import ELASTICSEARCH_VERSIONS, elasticsearch_home
from deploy.local.packages import java_home
from deploy.local.servers import SearchNode

_ADMINISTRATOR = "administrator"
_HASH_ROUNDS = 10_000


class Elasticsearch(SearchNode):
    """`version` is a whole version, or a major one that ELASTICSEARCH_VERSIONS lists."""

    def __init__(self, folder: Path, version: str, heap: str = "1g", quick_start: bool = False) -> None:
        super().__init__(folder, heap, quick_start)
        self.version = ELASTICSEARCH_VERSIONS.get(version, version)
        self.settings["xpack.security.enabled"] = False
        self._files: dict[str, str] = {}

    def launch(self) -> None:
        if not self.process():
            self._run(elasticsearch_home(self.version) / "bin/elasticsearch", java_home(), "ES", self._files)


class SecuredElasticsearch(Elasticsearch):
    """`url` logs in as a superuser, and `ca_file` vouches for the certificate. Both are new for each object."""

    def __init__(self, folder: Path, version: str, heap: str = "1g", quick_start: bool = False) -> None:
        import trustme

        super().__init__(folder, version, heap, quick_start)
        password = secrets.token_hex(16)
        authority = trustme.CA()
        certificate = authority.issue_cert(HOST)
        self.ca_file = folder / "authority.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        self._origin = f"https://{HOST}:{self.port}"
        self._login = f"{_ADMINISTRATOR}:{password}"
        self.url = self._origin.replace("://", f"://{self._login}@")
        self.settings |= {
            "xpack.security.enabled": True,
            "xpack.security.http.ssl.enabled": True,
            "xpack.security.http.ssl.certificate": "http.pem",
            "xpack.security.http.ssl.key": "http.key",
        }
        self._files = {
            "http.pem": certificate.cert_chain_pems[0].bytes().decode(),
            "http.key": certificate.private_key_pem.bytes().decode(),
            "users": f"{_ADMINISTRATOR}:{_hashed(password)}\n",
            "users_roles": f"superuser:{_ADMINISTRATOR}\n",
        }

    def _answers(self, target: str) -> bool:
        login = {"Authorization": f"Basic {base64.b64encode(self._login.encode()).decode()}"}
        return answers(self._origin + target, login, ssl.create_default_context(cafile=self.ca_file))


def _hashed(password: str) -> str:
    """As the server's `users` file wants it."""
    salt = os.urandom(32)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _HASH_ROUNDS, 32)
    return f"{{PBKDF2}}{_HASH_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"
