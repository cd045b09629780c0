"""Workers, the broker and the API fail during an ingest."""

import json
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
        CeleryQueue(make_app(settings), settings).send(record := read_job(cluster.store, job), list(record.tasks))
        cluster.traps.caught()
        cluster.traps.open_gate()
        cluster.expect_done(job, files)
    assert (cluster.job(job)["warnings"], cluster.job(job)["progress"]["files_linked"]) == ([], len(files))
    with closing(open_store(Settings(store=str(cluster.folder / "fresh")))) as fresh:
        ingest_path(fresh, cluster.tree(files))
        assert resolved(cluster.store, "main") == resolved(fresh, "main")
        assert resolved(fresh, "main").keys() == files.keys()


@pytest.mark.chaos
@pytest.mark.parametrize("whole_worker", [False, True], ids=["child", "worker"])
@pytest.mark.parametrize(
    "after",
    [
        pytest.param("refscope.links.cpp.linker:save_work", id="link"),
        pytest.param("refscope.ingest.linking:run_link_batch", id="resolve"),
        pytest.param("refscope.ingest.publish:_commit", id="publish, before the swap"),
        pytest.param("refscope.ingest.publish:_try_to_publish", id="publish, after the swap"),
    ],
)
def test_a_kill_during_a_later_step(search_url, redis, make_rig, after, whole_worker):
    rig = make_rig(search_url, broker=redis.url).launch(0)
    ingest_path(rig.store, rig.tree(OLD))
    files = cpp_files("new", 8)
    worker = rig.start_worker(TRAP_AFTER=after)
    with rig.reading(OLD, files):
        job = rig.post(files)
        child = rig.traps.caught()
        if whole_worker:
            rig.kill(worker)
            rig.start_worker()
        else:
            os.kill(child, signal.SIGKILL)
        rig.traps.open_gate()
        rig.expect_done(job, files)
    assert (rig.job(job)["warnings"], resolved(rig.store, "main").keys()) == ([], files.keys())
    assert read_job(rig.store, job).deaths == (0 if "try_to_publish" in after else 1)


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
        worker = worker_of(cluster, child)
        descendants = psutil.Process(worker.pid).children(recursive=True)
        worker.kill()
        eventually(lambda: all(is_gone(process.pid) for process in descendants))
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
        record = read_job(cluster.store, job)
        names = list(record.tasks)

        def repeat():
            queue.send(record, [*names, "unknown"])

        repeat()
        cluster.traps.caught()
        repeat()
        cluster.traps.open_gate()
        cluster.expect_done(job, NEW)
        repeat()
        eventually(queue.is_empty)
        cluster.expect(NEW)
    done = [line for worker in cluster.workers for line in cluster.log(worker).splitlines() if "task done" in line]
    # Each batch's segment is then resolved in a batch of its own, and the last step runs before and after those.
    assert sum(job in line for line in done) == 2 * len(names)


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
        assert {"KILL": "signal 9", "PARENT": "worker stopped", "HANG": "15 seconds"}[trap] in skipped["reason"]
        rig.expect(rest)


@pytest.mark.chaos
def test_a_job_that_the_first_release_left_midway_is_finished(search_url, redis, make_rig):
    rig = make_rig(search_url, broker=redis.url).launch(workers=0)
    rig.traps.open_gate()
    job = rig.post(NEW)
    Redis.from_url(redis.url).flushall()
    # That release had one kind of message, a time of sending for each task, and a lease on those that were running.
    settings = Settings(store=search_url, broker=redis.url)
    with make_app(settings) as app:
        app.send_task("refscope.run_task", (job, "1"))
    stored = rig.store.get_record(f"jobs/{job}")
    record = json.loads(stored.data) | {"state": "running", "setbacks": 0}
    del record["active"]
    for task in record["tasks"].values():
        task["sent"] = task.pop("queued") and time.time()
    record["tasks"]["0"]["lease"] = {"token": "0", "machine": "gone", "pid": 1, "taken": 0, "until": 0}
    assert rig.store.put_record(f"jobs/{job}", json.dumps(record).encode(), stored.version)
    rig.start_worker()
    rig.expect_done(job, NEW)


@pytest.mark.chaos
def test_a_long_wait_does_not_grow_the_queue_and_a_small_job_goes_first(search_url, redis, make_rig):
    rig = make_rig(search_url, broker=redis.url, lease_seconds=3, batch_bytes=500).launch(workers=1)
    files = trapped(cpp_files("new", 60), "GATE", 0)
    job = rig.post(files)
    rig.traps.caught()
    time.sleep(15)
    client = Redis.from_url(redis.url)
    messages = [message for key in client.keys("refscope.*") for message in client.lrange(key, 0, -1)]
    assert 0 < sum(b"refscope.analyse" in message for message in messages) <= len(read_job(rig.store, job).tasks)
    assert max(map(len, messages)) < 3000

    def done():
        return [json.loads(line)["job_id"] for line in rig.log(rig.workers[0]).splitlines() if "task done" in line]

    earlier = len(done())
    small = rig.request("POST", "ingest?path=a.txt&source=other", body=b"one line")[1]["id"]
    rig.traps.open_gate()
    rig.expect_done(job, files)
    assert done()[earlier:][:3] == [job, small, small]
