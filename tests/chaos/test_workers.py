"""Workers, the broker and the API fail during an ingest."""

import os
import signal
import time
from contextlib import closing

import psutil
import pytest
from redis import Redis

from refscope.ingest.records import read_job
from refscope.ingest.service import ingest_path
from refscope.settings import Settings
from refscope.store.opening import open_store
from refscope_worker.queue import CeleryQueue, make_app
from tests.chaos.rig import NEW, OLD
from tests.ingest.harness import cpp_files, eventually, is_gone, resolved, trapped


def worker_of(cluster, child):
    return next(worker for worker in cluster.workers if worker.pid == psutil.Process(child).ppid())


def test_a_child_is_killed_then_a_whole_worker_and_redis_is_wiped(cluster, redis):
    with cluster.reading(OLD, NEW):
        job = cluster.post(NEW)
        child = cluster.traps.caught()
        os.kill(child, signal.SIGKILL)
        eventually(lambda: is_gone(child))
        cluster.kill(worker_of(cluster, cluster.traps.caught()))
        Redis.from_url(redis.url).flushall()
        cluster.traps.open_gate()
        cluster.expect_done(job, NEW)


def test_resolving_is_spread_over_workers_and_survives_a_kill_and_repeated_messages(cluster, redis):
    settings = Settings(store=cluster.settings["store"], broker=redis.url)
    files = trapped(cpp_files("new", 24), "RESOLVING_GATE")
    with cluster.reading(OLD, files):
        job = cluster.post(files)
        child = cluster.traps.caught()

        def unfinished():
            return [task for task in read_job(cluster.store, job).tasks.values() if task.work and not task.finished]

        # The other worker does all the other batches.
        eventually(lambda: len(unfinished()) == 1)
        progress = cluster.job(job)["progress"]
        assert (progress["phase"], 0 < progress["files_linked"] < progress["files_to_link"]) == ("linking", True)
        cluster.kill(worker_of(cluster, child))
        CeleryQueue(make_app(settings), settings).send(job, list(read_job(cluster.store, job).tasks), False)
        cluster.traps.caught()
        cluster.traps.open_gate()
        cluster.expect_done(job, files)
    assert (cluster.job(job)["warnings"], cluster.job(job)["progress"]["files_linked"]) == ([], len(files))
    with closing(open_store(Settings(store=str(cluster.folder / "fresh")))) as fresh:
        ingest_path(fresh, cluster.tree(files))
        assert resolved(cluster.store, "main") == resolved(fresh, "main")
        assert resolved(fresh, "main").keys() == files.keys()


@pytest.mark.chaos
def test_work_resumes_within_a_minute_when_another_machine_dies(search_url, redis, make_rig):
    rig = make_rig(search_url, broker=redis.url, lease_seconds=Settings().lease_seconds).launch(0)
    doomed = rig.start_worker(TRAP_HOST="elsewhere")
    rig.publish(OLD)
    with rig.reading(OLD, NEW):
        job = rig.post(NEW)
        rig.traps.caught()
        rig.start_worker()
        rig.kill(doomed)
        killed = time.monotonic()
        rig.traps.caught()
        assert time.monotonic() - killed < 60
        rig.traps.open_gate()
        rig.expect_done(job, NEW)


@pytest.mark.chaos
def test_children_end_with_a_killed_main_process(cluster):
    with cluster.reading(OLD, NEW):
        job = cluster.post(NEW)
        child = cluster.traps.caught()
        worker_of(cluster, child).kill()
        eventually(lambda: is_gone(child))
        cluster.traps.open_gate()
        cluster.expect_done(job, NEW)


@pytest.mark.chaos
def test_a_frozen_worker_that_wakes_up_late_changes_nothing(cluster):
    with cluster.reading(OLD, NEW):
        job = cluster.post(NEW)
        child = cluster.traps.caught()
        frozen = [worker_of(cluster, child).pid, child]
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
        cluster.traps.open_gate()
        cluster.expect_done(job, NEW)
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
        time.sleep(3)
        cluster.expect(NEW)


@pytest.mark.chaos
def test_a_slow_task_keeps_its_lease_and_a_graceful_shutdown_finishes_it(cluster):
    job = cluster.post(NEW)
    worker = worker_of(cluster, cluster.traps.caught())
    worker.terminate()
    time.sleep(1.5 * cluster.settings["lease_seconds"])
    cluster.traps.open_gate()
    assert worker.wait(60) == 0
    cluster.expect_done(job, NEW)
    assert read_job(cluster.store, job).deaths == 0
    assert f'"job_id": "{job}"' in cluster.log(worker)


@pytest.mark.chaos
@pytest.mark.parametrize("fault", ["restart", "wipe", "crash and lose its files"])
def test_redis_fails_while_messages_wait_in_it(search_url, redis, make_rig, fault):
    rig = make_rig(search_url, broker=redis.url).launch(workers=1, content=OLD)
    with rig.reading(OLD, NEW):
        job = rig.post(NEW)
        rig.traps.caught()
        assert Redis.from_url(redis.url).keys("refscope.*")
        if fault == "wipe":
            Redis.from_url(redis.url).flushall()
        elif fault == "restart":
            redis.restart()
        else:
            redis.kill()
            rig.traps.open_gate()
            eventually(lambda: "broker" in (rig.job(job)["waiting"] or ""))
            status, problem = rig.request("POST", "ingest?path=a.cpp", body=b"int a;")
            assert (status, "broker" in problem["detail"]) == (503, True)
            for file in redis.folder.glob("appendonlydir/*"):
                file.unlink()
            redis.start()
        rig.traps.open_gate()
        rig.expect_done(job, NEW)


@pytest.mark.chaos
def test_the_api_is_killed_after_its_202_while_no_worker_is_alive(search_url, redis, make_rig):
    rig = make_rig(search_url, broker=redis.url).launch(workers=1, content=OLD)
    rig.kill(rig.workers[0])
    rig.traps.open_gate()
    with rig.reading(OLD, NEW, may_be_down=True):
        job = rig.post(NEW)
        rig.kill(rig.api)
        rig.start_api()
        assert (rig.job(job)["state"], rig.job(job)["waiting"][:20]) == ("queued", "waiting for a worker")
        rig.start_worker()
        rig.expect_done(job, NEW)


@pytest.mark.chaos
def test_every_task_is_delivered_again_before_during_and_after(cluster, redis):
    settings = Settings(store=cluster.settings["store"], broker=redis.url)
    queue = CeleryQueue(make_app(settings), settings)
    with cluster.reading(OLD, NEW):
        job = cluster.post(NEW)
        names = list(read_job(cluster.store, job).tasks)

        def repeat():
            queue.send(job, [*names, "unknown"], False)

        repeat()
        cluster.traps.caught()
        repeat()
        cluster.traps.open_gate()
        cluster.expect_done(job, NEW)
        repeat()
        eventually(queue.is_empty)
        cluster.expect(NEW)
    started = [
        line for worker in cluster.workers for line in cluster.log(worker).splitlines() if "task started" in line
    ]
    # Each batch's segment is then resolved in a batch of its own, and the last step runs before and after those.
    assert sum(job in line for line in started) == 2 * len(names)


@pytest.mark.chaos
@pytest.mark.parametrize("trap", ["KILL", "PARENT", "HANG"])
def test_a_file_ends_its_worker_every_time(search_url, redis, make_rig, trap):
    rig = make_rig(search_url, broker=redis.url, task_seconds=15).launch(workers=2, content=OLD)
    files = trapped(cpp_files("new", 24), trap)
    rest = {path: text for path, text in files.items() if "TRAP" not in text}

    def over_with_workers_restarted():
        for worker in [worker for worker in rig.workers if worker.poll() is not None]:
            rig.workers.remove(worker)
            rig.workers.append(rig.start("worker", "--concurrency", 1))
        return rig.job(job)["finished"]

    with rig.reading(OLD, rest):
        job = rig.post(files)
        eventually(over_with_workers_restarted, 300)
        (skipped,) = rig.job(job)["skipped"]
        assert (rig.job(job)["state"], skipped["path"]) == ("done", "lib/part0012.cpp")
        assert "failed 3 times" in skipped["reason"]
        rig.expect(rest)


@pytest.mark.chaos
def test_a_long_wait_does_not_grow_the_queue(search_url, redis, make_rig):
    rig = make_rig(search_url, broker=redis.url, lease_seconds=3, batch_bytes=500).launch(workers=1)
    files = trapped(cpp_files("new", 60), "GATE", 0)
    job = rig.post(files)
    rig.traps.caught()
    time.sleep(15)
    client = Redis.from_url(redis.url)
    messages = [message for key in client.keys("refscope.*") for message in client.lrange(key, 0, -1)]
    assert 0 < sum(b"refscope.run_task" in message for message in messages) <= len(read_job(rig.store, job).tasks)
    assert max(map(len, messages)) < 2000
    rig.traps.open_gate()
    rig.expect_done(job, files)
