import re
from urllib.parse import urljoin

import pytest


@pytest.fixture
def script(server):
    (path,) = re.findall(r'src="(assets/\w+/page/main\.js)"', server.get("/").body.decode())
    return f"/{path}"


def test_only_the_current_version_of_a_file_may_be_kept(server, script):
    current, other = server.get(script), server.get("/assets/0123456789ab/page/main.js")
    assert current.headers["Cache-Control"] == "max-age=31536000"
    assert (other.headers["Cache-Control"], other.body) == ("no-cache", current.body)


@pytest.mark.parametrize("name", ["page.js", "page.css", "docs.js", "docs.css"])
def test_entry_points_have_stable_names(server, name):
    path = f"/assets/{name}"
    assert server.get(urljoin(path, server.get(path).headers["Location"])).status == 200


@pytest.mark.parametrize("path", ["absent.js", "v/page", "v/page/absent.js", "v/../page.py", "v/%2e%2e/page.py"])
def test_nothing_else_is_served(server, path):
    server.get(f"/assets/{path}").problem(404)
