"""The command as a client, when the way to its server fails."""

import socketserver
import ssl
import threading
from contextlib import contextmanager

import pytest
import trustme

from tests.api.harness import MANY_LINES, refscope, unserved_port


@contextmanager
def relay(server, pass_on, certificate=None):
    """Stands before a server, answers one request a connection, and sends `pass_on(target, answer)` as the answer."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            target = self.rfile.readline().split()[1].decode()
            while self.rfile.readline().strip():
                pass
            body = server.get(target).body
            self.wfile.write(pass_on(target, b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)))

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as listener:
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            listener.socket = context.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
        try:
            yield f"http{'s' * bool(certificate)}://127.0.0.1:{listener.server_address[1]}"
        finally:
            listener.shutdown()


def test_a_connection_closed_between_pages_is_opened_again(demo_server):
    with relay(demo_server, lambda target, answer: answer) as url:
        done = refscope("find", "often", "--format", "grep", server=url)
    assert (done.returncode, done.stdout.count("\n")) == (0, MANY_LINES)


def in_chunks(body):
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (body[:9], body[9:], b""))
    return b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks


@pytest.mark.parametrize("frame", [in_chunks, b"HTTP/1.0 200 OK\r\n\r\n".__add__], ids=["chunks", "until the end"])
def test_a_proxy_may_frame_answers_in_other_ways(demo_server, frame):
    with relay(demo_server, lambda target, answer: frame(answer.partition(b"\r\n\r\n")[2])) as url:
        done = refscope("find", "often", "--format", "grep", server=url)
    assert (done.returncode, done.stdout.count("\n")) == (0, MANY_LINES)


@pytest.mark.parametrize(("name", "is_trusted"), [("127.0.0.1", True), ("127.0.0.1", False), ("other.test", True)])
def test_a_servers_certificate_is_verified(demo_server, tmp_path, monkeypatch, name, is_trusted):
    authority = trustme.CA()
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "trusted.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
    with relay(demo_server, lambda target, answer: answer, authority.issue_cert(name)) as url:
        done = refscope("find", "often", "--format", "grep", server=url)
    if is_trusted and name == "127.0.0.1":
        assert (done.returncode, done.stdout.count("\n")) == (0, MANY_LINES)
    else:
        assert done.returncode == 2 and "certificate verify failed" in done.stderr


@pytest.mark.parametrize(
    "spoil",
    [
        lambda answer: b"",
        lambda answer: answer[:-10],
        lambda answer: b"SSH-2.0\r\n\r\n",
        lambda answer: b"HTTP/1.1 502 Bad Gateway\r\n\r\n<html>",
        lambda answer: b"HTTP/1.1 200 OK\r\n\r\n<html>Sign in",
    ],
    ids=["dropped", "cut short", "not HTTP", "a proxy's error", "a proxy's page"],
)
def test_a_failure_midway_is_never_a_short_answer(demo_server, spoil):
    with relay(demo_server, lambda target, answer: spoil(answer) if "cursor=" in target else answer) as url:
        done = refscope("find", "often", server=url)
    assert done.returncode == 2 and done.stderr.startswith("error: ") and url in done.stderr


def test_a_server_that_is_down():
    with unserved_port() as port:
        done = refscope("sources", server=f"http://127.0.0.1:{port}", token="hunter22")
        with_password = refscope("sources", server=f"http://me:hunter22@127.0.0.1:{port}")
    assert (done.returncode, with_password.returncode) == (2, 2)
    assert "Connection refused" in done.stderr and "hunter22" not in done.stderr + with_password.stderr
