"""Reaching the broker, and what its beat does."""

import json
import socket
import subprocess
from contextlib import ExitStack, closing

import psutil
import pytest
import trustme

from deploy.local.daemon import free_port
from refscope.errors import InputError, NotFoundError, UnavailableError
from refscope.features.search import find
from refscope.index.catalog import read_catalog
from refscope.index.reader import IndexReader
from refscope.ingest import following
from refscope.ingest.records import claimed_jobs
from refscope.ingest.service import IngestService
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_worker.service import open_ingest
from tests.chaos.rig import NEW, OLD
from tests.ingest.harness import cpp_files, eventually, expected_rows, found_rows, is_gone, write_tree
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


@pytest.fixture
def stalled_host():
    """A git URL whose host accepts and never answers, and a function that waits for its next connection."""
    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as connections:
        listener.settimeout(120)
        yield (
            f"git://127.0.0.1:{listener.getsockname()[1]}/repo",
            lambda: connections.enter_context(listener.accept()[0]),
        )


def wait_for_hang_up(connection):
    connection.settimeout(45)
    while connection.recv(4096):
        pass


@pytest.mark.chaos
def test_six_stalled_branches_hold_up_no_ingest_no_other_branch_and_no_shutdown(
    search_url, redis, make_rig, stalled_host, tmp_path
):
    url, accept = stalled_host
    rig = make_rig(search_url, broker=redis.url).launch(workers=1)
    for number in range(6):
        following.follow(rig.store, f"stalled{number}", url, seconds=1)
    connections = [accept() for _ in range(6)]
    job = rig.request("POST", "ingest?path=a.cpp", body=b"int a = probe(1);")[1]["id"]
    following.follow(rig.store, "main", commit(tmp_path, cpp_files("v", 1)), "trunk")
    assert rig.outcome(job)["state"] == "done"
    eventually(lambda: "main" in read_catalog(rig.store).sources)
    # No check of theirs has ended yet.
    assert [each.checked for each in following.follows(rig.store) if each.source != "main"] == [None] * 6

    (worker,) = rig.workers
    descendants = psutil.Process(worker.pid).children(recursive=True)
    worker.terminate()
    assert worker.wait(60) == 0
    eventually(lambda: all(is_gone(process.pid) for process in descendants))
    for connection in connections:
        wait_for_hang_up(connection)


@pytest.mark.chaos
def test_a_check_has_a_time_limit_and_its_node_is_restarted(search_url, redis, make_rig, stalled_host):
    url, accept = stalled_host
    rig = make_rig(search_url, broker=redis.url, task_seconds=5)
    worker = psutil.Process(rig.start_worker().pid)
    eventually(lambda: [each.kill() for each in worker.children() if "refscope_worker.follower" in each.cmdline()])
    following.follow(rig.store, "main", url)
    wait_for_hang_up(accept())
    assert "more than 5 seconds" in eventually(lambda: following.follows(rig.store)[0].error)


def test_celerys_inspect_shows_a_spawned_workers_tasks_and_queues(search_url, redis, make_rig):
    rig = make_rig(search_url, broker=redis.url)
    rig.start_worker()
    command = rig.start("ingest", rig.tree(NEW))
    assert "spawn_main" in " ".join(psutil.Process(rig.traps.caught()).cmdline())

    def inspect(what):
        """Each node's answer, by the first word of its name."""
        arguments = ("-A", "refscope_worker.app", "inspect", "--json", "--timeout", 3, what)
        process = rig.start(*arguments, module="celery")
        answers = json.loads(rig.log(process)) if process.wait(120) == 0 else {}
        return len(answers) == 2 and {name.partition("-")[0]: answer for name, answer in answers.items()}

    (active,) = eventually(lambda: inspect("active"))["ingest"]
    assert (active["name"], active["args"][0]) == ("refscope.analyse", claimed_jobs(rig.store)[0].id)
    queues = {
        node: [queue["name"] for queue in its] for node, its in eventually(lambda: inspect("active_queues")).items()
    }
    name = f"refscope.{search_url.rpartition('/')[2]}"
    assert queues == {"ingest": [name], "follow": [f"{name}:follow"]}
    rig.traps.open_gate()
    assert command.wait(120) == 0


def test_a_branch_is_ingested_only_when_it_is_due_and_has_moved(tmp_path, monkeypatch):
    settings = Settings(store=str(tmp_path / "store"))
    with closing(open_store(settings)) as store:
        service = IngestService(store, settings, processes=0)

        def jobs_after(seconds):
            now = following.time.time()
            monkeypatch.setattr(following.time, "time", lambda: now + seconds)
            for source in following.take_due(store, settings):
                assert not list(following.take_due(store, settings))
                for _ in range(2):
                    following.check(store, settings, source, lambda git, *rest: service.ingest([git], *rest)[0])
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
