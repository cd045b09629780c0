import json
import logging

import pytest

from refscope import logs
from refscope.settings import Settings

SETTINGS = Settings(store="https://me:p%40ss/word@search:9200/x", token="sesame-1234", broker="redis://:hunter22@redis")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at https://me:other@host/a@b", "at https://***@host/a@b"),
        ("at https://me:p%40ss/word@search:9200/x", "at https://***@search:9200/x"),
        ("wrong password p@ss/word or hunter22", "wrong password *** or ***"),
        ("Authorization: Bearer abcdefgh.ijk", "Authorization: Bearer ***"),
        ("/search?q=a&access_token=xyz&limit=1", "/search?q=a&access_token=***&limit=1"),
        ("token sesame-1234", "token ***"),
        ("q=basic addUse", "q=basic addUse"),
    ],
)
def test_redaction(text, shown):
    assert logs.redact(text, SETTINGS) == shown


def test_a_line_has_its_ids_its_fields_and_no_secret():
    formatter = logs.JsonFormatter(SETTINGS)
    error = ValueError("cannot reach redis://:hunter22@redis")
    record = logging.makeLogRecord(
        {"msg": "two\nlines %s", "args": ("sesame-1234",), "files": 3, "exc_info": (ValueError, error, None)}
    )
    with logs.bound(request_id="r"), logs.bound(job_id="j"):
        line = formatter.format(record)
    fields = json.loads(line)
    assert "\n" not in line
    assert "hunter22" not in line
    assert [fields[name] for name in ("message", "request_id", "job_id", "files")] == ["two\nlines ***", "r", "j", 3]
    assert "job_id" not in json.loads(formatter.format(record))
