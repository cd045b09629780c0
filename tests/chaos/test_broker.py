"""Reaching the broker, and what its beat does."""

import subprocess
from contextlib import closing

import pytest
import trustme

from deploy.local.daemon import free_port
from refscope.errors import InputError, NotFoundError, UnavailableError
from refscope.features.search import find
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.ingest import following
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_worker.service import open_ingest
from tests.chaos.rig import OLD
from tests.ingest.harness import cpp_files, eventually, expected_rows, found_rows, write_tree
from tests.support.servers import private_redis


def commit(folder, files):
    write_tree(folder / "work", files)
    git = ["git", f"--git-dir={folder / 'repo.git'}", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q", "--bare", "-b", "trunk"], check=True)
    for command in (["add", "-A"], ["commit", "-qm", "change"]):
        subprocess.run([*git, "--work-tree=.", *command], cwd=folder / "work", check=True)
    return (folder / "repo.git").as_uri()


def test_a_broker_needs_redis_and_a_search_server(tmp_path):
    with closing(open_store(Settings(store=str(tmp_path)))) as store:
        with pytest.raises(InputError, match="needs a search server"):
            open_ingest(store, Settings(store=str(tmp_path), broker="redis://127.0.0.1"))
        with pytest.raises(InputError, match="redis://"):
            open_ingest(store, Settings(store=str(tmp_path), broker="amqp://127.0.0.1"))


def test_a_stopped_broker_is_a_clear_error_and_starts_no_job(search_url, redis, tmp_path):
    redis.stop()
    settings = Settings(store=search_url, broker=redis.url.replace("//", "//:sesame-1234@"))
    with closing(open_store(settings)) as store:
        service = open_ingest(store, settings)
        with pytest.raises(UnavailableError, match=r"cannot use the broker at redis://\*\*\*@127"):
            service.ingest([str(write_tree(tmp_path, OLD))])
        assert service.jobs() == []


def test_a_worker_follows_a_branch_over_tls_with_a_password(search_url, tmp_path, make_rig):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    options = {"tls-port": port, "tls-auth-clients": "no", "requirepass": "se@same-1234"}
    with private_redis(options | dict.fromkeys(("tls-cert-file", "tls-key-file"), tmp_path / "server.pem")):
        url, trust = f"rediss://:se%40same-1234@127.0.0.1:{port}/0", f"?ssl_ca_certs={tmp_path / 'ca.pem'}"
        rig = make_rig(search_url, broker=url + trust, lease_seconds=4)
        for broker, cause in ((url, "certificate verify failed"), (url.replace("1234", "0000") + trust, "password")):
            with pytest.raises(UnavailableError, match=cause):
                open_ingest(rig.store, Settings(store=search_url, broker=broker)).check_broker()

        worker = rig.start_worker()
        following.follow(rig.store, "main", commit(tmp_path, OLD), "trunk", seconds=1)
        eventually(lambda: read_catalog(rig.store).sources)
        assert found_rows(rig.store, "main") == expected_rows(OLD)
        commit(tmp_path, cpp_files("moved"))
        eventually(lambda: found_rows(rig.store, "main") == expected_rows(cpp_files("moved")))
        worker.terminate()
        assert worker.wait(60) == 0
        assert "same-1234" not in rig.log(worker)


def test_a_branch_is_ingested_only_when_it_is_due_and_has_moved(tmp_path, monkeypatch):
    settings = Settings(store=str(tmp_path / "store"))
    with closing(open_store(settings)) as store:
        service = IngestService(store, settings, processes=0)

        def jobs_after(seconds):
            now = following.time.time()
            monkeypatch.setattr(following.time, "time", lambda: now + seconds)
            following.check_due(store, settings, lambda git, source, options: service.ingest([git], source, options)[0])
            return len(service.jobs())

        following.follow(store, "main", commit(tmp_path, OLD), "trunk", 60, exclude=["*0.cpp"])
        assert [jobs_after(0), jobs_after(61)] == [1, 1]
        assert len(found_rows(store, "main")) == 21 * 3
        url = commit(tmp_path, cpp_files("moved"))
        assert [jobs_after(30), jobs_after(31)] == [1, 2]

        following.follow(store, "main", commit(tmp_path, {"a.cpp": "probe(é);\n"}), "trunk", encoding="cp1252")
        assert jobs_after(0) == 3
        assert [hit.text for hit in find(IndexReader(store, settings), "probe path:a.cpp")] == ["probe(Ã©);"]

        following.follow(store, "main", url, "no-such-branch")
        assert jobs_after(0) == 3
        assert "no-such-branch" in following.follows(store)[0].error
        service.remove("main")
        with pytest.raises(NotFoundError, match="follows no branch"):
            following.unfollow(store, "main")
