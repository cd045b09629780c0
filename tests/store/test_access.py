"""TLS, credentials and addresses. No secret may reach an error, a description or a log."""

import base64
import logging
import ssl
import traceback
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest
import trustme

from refscope.errors import InputError, UnavailableError
from refscope.settings import Settings
from refscope.store.elastic.address import parse_address
from refscope.store.opening import open_store, store_folder
from tests.support import faults
from tests.support.relay import Relay, Response

SECRET = "hunter2"
PASSWORD = f"{SECRET}/é:@#"
BASIC = "Basic " + base64.b64encode(f"ingest:{PASSWORD}".encode()).decode()


@pytest.fixture(scope="module")
def url(new_search_url):
    return new_search_url()


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def ca_file(authority):
    with authority.cert_pem.tempfile() as file:
        yield file


@pytest.fixture(autouse=True)
def no_secret_is_logged(caplog):
    for logger in ("", "opensearch", "elastic_transport"):
        caplog.set_level(logging.DEBUG, logger)
    yield
    logged = "\n".join(logging.Formatter().format(record) for record in caplog.get_records("call"))
    assert SECRET not in logged
    assert BASIC not in logged


def serving(authority, name="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    return context


def with_password(url, password=PASSWORD):
    return url.replace("://", f"://ingest:{quote(password, safe='')}@")


def refusal(kind, **settings):
    with pytest.raises(kind) as raised:
        open_store(Settings(**settings))
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    return str(raised.value)


def test_tls_with_a_password(url, authority, ca_file):
    with Relay(url, serving(authority), BASIC) as relay:
        with closing(open_store(Settings(store=with_password(relay.url), store_ca_file=ca_file))) as store:
            assert store.put_record("password", b"", None)
            assert store.describe()["location"] == relay.url
            relay.inject(faults.lost_reply, times=1)
            assert store.get_record("password")
        assert "wants a login" in refusal(UnavailableError, store=relay.url, store_ca_file=ca_file)
        wrong = with_password(relay.url, SECRET)
        assert "rejects the user and password" in refusal(UnavailableError, store=wrong, store_ca_file=ca_file)


def test_an_api_key(url):
    with Relay(url, authorization=f"ApiKey {SECRET}==") as relay:
        with closing(open_store(Settings(store=relay.url, store_api_key=f"{SECRET}=="))) as store:
            assert store.put_record("key", b"", None)
        assert "API_KEY" in refusal(UnavailableError, store=relay.url, store_api_key=SECRET)


def test_the_client_itself_checks_the_certificate(url, authority, ca_file):
    context = serving(authority)
    with (
        Relay(url, context) as relay,
        closing(open_store(Settings(store=relay.url, store_ca_file=ca_file))) as store,
    ):
        trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
        relay.inject(faults.lost_request, times=1)
        with pytest.raises(UnavailableError, match="certificate"):
            store.get_record("any")


def test_a_password_is_never_sent_to_an_untrusted_server(url, authority, ca_file):
    with Relay(url, tls=serving(authority)) as unknown, Relay(url, tls=serving(authority, "other.test")) as misnamed:
        assert "REFSCOPE_STORE_CA_FILE" in refusal(UnavailableError, store=with_password(unknown.url))
        assert "mismatch" in refusal(UnavailableError, store=with_password(misnamed.url), store_ca_file=ca_file)
    assert unknown.requests == misnamed.requests == []


def test_a_user_who_may_not_ask_the_version_can_still_work(url):
    forbidden = Response.of({"error": {"type": "security_exception", "reason": "no permissions"}}, 403)
    with Relay(url) as relay:
        relay.inject(lambda request, forward: forward(request) and forbidden, on="^/_nodes")
        relay.inject(lambda request, forward: forbidden, on="_bulk")
        with closing(open_store(Settings(store=relay.url))) as store:
            assert store.get_record("absent") is None
            with pytest.raises(UnavailableError, match="security_exception: no permissions"):
                store.put_record("absent", b"", None)


@pytest.mark.parametrize(
    "store",
    [
        f"https://user:{SECRET}/more@127.0.0.1:9200",
        f"https://user:12/{SECRET}@127.0.0.1:9200",
        f"https://user:12#{SECRET}@127.0.0.1:9200",
        f"https://user:{SECRET}@[::1",
        f"https://user:{SECRET}@",
        f"https://user:{SECRET}@127.0.0.1:99999",
        f"https://user:{SECRET}@127.0.0.1/Upper",
        f"https://user:{SECRET}@127.0.0.1/a,b*",
        f"redis://:{SECRET}@127.0.0.1",
        f"user:{SECRET}@127.0.0.1:9200",
        "localhost:9200",
        "http:/127.0.0.1",
    ],
)
def test_a_malformed_address_is_refused_without_being_quoted(store):
    assert "REFSCOPE_STORE" in refusal(InputError, store=store)


def test_other_settings_that_cannot_work(tmp_path):
    (tmp_path / "junk.pem").write_text("junk")
    secure = "https://127.0.0.1:1"
    assert "CA_FILE" in refusal(InputError, store=secure, store_ca_file=str(tmp_path / "absent.pem"))
    assert "CA_FILE" in refusal(InputError, store=secure, store_ca_file=str(tmp_path / "junk.pem"))
    assert "not both" in refusal(InputError, store=with_password(secure), store_api_key=SECRET)
    assert "encoded" in refusal(InputError, store=secure, store_api_key=f"{SECRET}\nX: y")


@pytest.mark.parametrize(
    ("store", "location"),
    [
        ("http://search:9200", "http://search:9200/refscope"),
        ("HTTPS://u:p@Search/team-a/", "https://search:443/team-a"),
        ("http://[::1]:9200/", "http://[::1]:9200/refscope"),
    ],
)
def test_addresses(store, location):
    assert parse_address(Settings(store=store)).location == location


def test_folders():
    assert store_folder(Settings()).name == "refscope"
    assert store_folder(Settings(store="~/index")) == Path.home() / "index"
    assert store_folder(Settings(store="./12:30")) == Path("12:30")
