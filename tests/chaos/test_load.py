"""32 clients on loopback for two minutes, while a source is ingested again and again."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.chaos.rig import rows_of
from tests.ingest.harness import cpp_files, expected_rows

CLIENTS, SECONDS = 32, 120


@pytest.mark.chaos
def test_no_request_fails_under_load(store_location, redis, make_rig, capsys):
    on_cluster = store_location.startswith("http")
    rig = make_rig(store_location, broker=redis.url if on_cluster else "", batch_bytes=100_000)
    bulk = {f"bulk/{path}": text.replace("probe", "other") for path, text in cpp_files("bulk", 200, 50).items()}
    versions = [cpp_files(version, 40) | bulk for version in ("one", "two", "three")]
    allowed = [expected_rows(files) for files in versions]
    rig.launch(workers=2 if on_cluster else 0, content=versions[0], api_processes=2)
    checks = [
        ("search", {"q": "probe", "limit": 1000}, lambda page: rows_of(page) in allowed),
        ("search", {"q": "other in:f*", "limit": 0}, lambda page: page["total"]["lines"] == 10_000),
        ("search", {"q": '"probe(" path:part0007'}, lambda page: len({hit["text"] for hit in page["hits"]}) == 1),
        ("facets", {"q": "probe", "by": "source"}, lambda facet: facet["values"] == [{"value": "main", "lines": 120}]),
        ("file", {"source": "main", "path": "lib/part0003.cpp"}, lambda file: len(file["lines"]) == 9),
        ("suggest", {"q": "prob"}, lambda answer: "probe" in str(answer)),
    ]
    end = time.monotonic() + SECONDS

    def client(number: int) -> tuple[int, list[str]]:
        errors = []
        for count in itertools.count():
            if time.monotonic() > end:
                return count, errors
            route, fields, is_right = checks[(number + count) % len(checks)]
            status, answer = rig.request("GET", route, fields=fields)
            if status != 200 or not is_right(answer):
                errors.append(f"{route} {fields}: {status} {str(answer)[:300]}")
        raise AssertionError

    published = 0
    with ThreadPoolExecutor(CLIENTS) as clients:
        results = clients.map(client, range(CLIENTS))
        while time.monotonic() < end:
            published += 1
            assert rig.outcome(rig.post(versions[published % 3]))["state"] == "done"
        counts, errors = zip(*results, strict=True)
    with capsys.disabled():
        print(f"\n{sum(counts):,} requests during {published} ingests, {sum(map(len, errors))} errors")
    assert not [error for some in errors for error in some]
    assert min(counts) > 0
    rig.expect(versions[published % 3])
