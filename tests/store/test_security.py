"""Elasticsearch's own security. Only `make test-elasticsearch` has a server for these."""

import ssl
from contextlib import closing
from urllib.parse import quote

import pytest
import trustme

from refscope.errors import UnavailableError
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope.store.protocol import Blob
from tests.support.security import ask, documented_role, new_api_key, new_user, without_login

PASSWORD = "hunter2/é:@#"
ROLE = documented_role("any")
PRIVILEGES = [*ROLE["cluster"], *ROLE["indices"][0]["privileges"]]


@pytest.fixture
def url(search_url):
    return without_login(search_url)


@pytest.fixture
def role(url):
    return documented_role(url.rpartition("/")[2])


def use(**settings):
    with closing(open_store(Settings(**settings))) as store:
        store.put_blobs([Blob("s/1", b"one")])
        assert store.get_blobs(["s/1"]) == {"s/1": b"one"}
        store.drop_owners(["s"])
        return store.describe()


def refusal(**settings):
    with pytest.raises(UnavailableError) as raised:
        use(**settings)
    assert "hunter2" not in str(raised.value) and settings.get("store_api_key", "hunter2") not in str(raised.value)
    return str(raised.value)


def test_a_password(administrator, url, role):
    user = new_user(administrator, role, PASSWORD)
    assert use(store=url.replace("://", f"://{user}:{quote(PASSWORD, safe='')}@"))["location"] == url
    assert "rejects the user and password in REFSCOPE_STORE" in refusal(store=url.replace("://", f"://{user}:hunter2@"))
    assert "wants a login" in refusal(store=url)


def test_a_key_that_is_revoked_or_wrong(administrator, url, role):
    key = new_api_key(administrator, role)
    with closing(open_store(Settings(store=url, store_api_key=key["encoded"]))) as store:
        assert store.put_record("catalog", b"", None)
        assert ask(administrator, "DELETE", "/_security/api_key", {"ids": [key["id"]]}).status == 200
        with pytest.raises(UnavailableError, match="rejects REFSCOPE_STORE_API_KEY"):
            store.get_record("catalog")
    for wrong in (key["encoded"], key["id"], "hunter2"):
        assert "rejects REFSCOPE_STORE_API_KEY" in refusal(store=url, store_api_key=wrong)


def test_the_servers_certificate_is_checked(administrator, url, role, monkeypatch):
    key = new_api_key(administrator, role)["encoded"]
    authority = ssl.get_default_verify_paths().cafile
    monkeypatch.delenv("SSL_CERT_FILE")
    assert use(store=url, store_api_key=key, store_ca_file=authority)["kind"] == "elasticsearch"
    assert "certificate is not trusted" in refusal(store=url, store_api_key=key)
    with trustme.CA().cert_pem.tempfile() as another:
        assert "certificate is not trusted" in refusal(store=url, store_api_key=key, store_ca_file=another)
    monkeypatch.undo()


@pytest.mark.parametrize("privilege", PRIVILEGES)
def test_each_documented_privilege_is_needed_and_named_when_missing(administrator, url, role, privilege):
    on_cluster = privilege in role["cluster"]
    (role["cluster"] if on_cluster else role["indices"][0]["privileges"]).remove(privilege)
    scope = "the cluster" if on_cluster else f"the indices {role['indices'][0]['names'][0]}"
    message = refusal(store=url, store_api_key=new_api_key(administrator, role)["encoded"])
    assert f"REFSCOPE_STORE_API_KEY lacks the privilege `{privilege}` on {scope}" in message


def test_a_key_is_refused_outside_its_prefix(administrator, url, role, new_search_url):
    key = new_api_key(administrator, role)["encoded"]
    use(store=url, store_api_key=key)
    theirs = new_search_url()
    with closing(open_store(Settings(store=theirs))) as store:
        store.put_record("catalog", b"theirs", None)
        for other in (without_login(theirs), f"{url}-longer"):
            assert f"on the indices {other.rpartition('/')[2]}.*" in refusal(store=other, store_api_key=key)
        records = f"/{theirs.rpartition('/')[2]}.records"
        for method, target in [("GET", "/_doc/catalog"), ("DELETE", "/_doc/catalog"), ("DELETE", "-1")]:
            assert ask(url, method, records + target, api_key=key).status == 403
        assert store.get_record("catalog").data == b"theirs"
