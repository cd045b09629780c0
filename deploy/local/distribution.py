"""Installs Elasticsearch's core, with its HTTP transport and security, as Elastic publishes it for testing plugins."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from deploy.local.packages import ServiceError, installed_once, java_home

# What a bare major version stands for.
ELASTICSEARCH_VERSIONS = {"9": "9.5.0", "8": "8.19.21"}

_ARTIFACT = "org.elasticsearch.distribution.integ-test-zip:elasticsearch"
_PLUGIN_SOURCE = Path(__file__).with_name("EmailAnalysis.java")


def elasticsearch_home(version: str) -> Path:
    name = f"elasticsearch-{version}"
    return installed_once(name, partial(_install, version)) / name


def _install(version: str, prefix: Path) -> None:
    if not shutil.which("mvn"):
        raise ServiceError("Elasticsearch is fetched with Maven, and there is no `mvn` on PATH")
    print(f"Fetching Elasticsearch {version} with Maven into {prefix}", file=sys.stderr)
    prefix.mkdir()
    options = [f"-Dartifact={_ARTIFACT}:{version}:zip", f"-DoutputDirectory={prefix}"]
    _run(f"fetch Elasticsearch {version}", prefix, "mvn", "--batch-mode", "--quiet", "dependency:copy", *options)
    (download,) = prefix.glob("*.zip")
    with zipfile.ZipFile(download) as archive:
        archive.extractall(prefix)
    download.unlink()
    home = prefix / download.stem
    for script in home.glob("bin/*"):
        script.chmod(0o755)
    _add_plugin(home, version)


def _add_plugin(home: Path, version: str) -> None:
    name, tools = _PLUGIN_SOURCE.stem, java_home() / "bin"
    folder = home / "plugins" / name
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as classes:
        _run(f"compile {name}", home, tools / "javac", "-proc:none", "-cp", "lib/*", "-d", classes, _PLUGIN_SOURCE)
        _run(f"pack {name}", folder, tools / "jar", "--create", "--file", f"{name}.jar", "-C", classes, ".")
    descriptor = {"name": name, "classname": name, "description": name, "version": version}
    descriptor |= {"elasticsearch.version": version, "java.version": "21"}
    (folder / "plugin-descriptor.properties").write_text("".join(f"{k}={v}\n" for k, v in descriptor.items()))


def _run(purpose: str, folder: Path, *command: str | Path) -> None:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise ServiceError(f"cannot {purpose}:\n{done.stdout.strip()}")
