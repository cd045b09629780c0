"""One search node or one Redis server. Each keeps its data and its port when it is stopped and started again."""

import json
import os
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path

from deploy.local.daemon import HOST, Daemon, answers, give_to_nobody
from deploy.local.packages import OPENSEARCH_VERSION, make_public_folder, opensearch_prefix, redis_prefix

_SEARCH_START_SECONDS = 300
_REDIS_START_SECONDS = 60
# Java's quick compiler alone, with the room for code that both would have, and a collector with no threads of its own.
_QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m", "-XX:-UseG1GC", "-XX:+UseSerialGC"]


class Server(Daemon):
    url: str

    def launch(self) -> None:
        """Starts it unless it runs, and does not wait."""
        raise NotImplementedError

    def wait(self) -> None:
        """Returns once it answers."""
        raise NotImplementedError

    def start(self) -> None:
        self.launch()
        self.wait()

    def restart(self) -> None:
        self.stop()
        self.start()


class SearchNode(Server):
    """What the two products share. `settings` go into the node's YAML file, at its next start."""

    def __init__(self, folder: Path, heap: str, quick_start: bool) -> None:
        super().__init__(folder)
        self.port = self.keep_port("http")
        self.transport_port = self.keep_port("transport")
        self.url = f"http://{HOST}:{self.port}"
        self.settings: dict[str, object] = {"discovery.type": "single-node"}
        self._java_options = [f"-Xms{heap}", f"-Xmx{heap}", "-Xlog:disable", "-XX:-HeapDumpOnOutOfMemoryError"]
        if quick_start:
            self._java_options += _QUICK_START

    def wait(self, nodes: int = 1) -> None:
        health = f"/_cluster/health?wait_for_status=yellow&wait_for_nodes=ge({nodes})&timeout=1s"
        self.wait_until(lambda: self._answers(health), _SEARCH_START_SECONDS)

    def _answers(self, target: str) -> bool:
        return answers(self.url + target)

    def _run(self, program: Path, java: Path, variable_prefix: str, further_files: Mapping[str, str]) -> None:
        """`further_files` go into the node's own config folder."""
        packaged = program.parents[1] / "config"
        config, data, logs, temporary = (make_public_folder(self.folder / n) for n in ("config", "data", "logs", "tmp"))
        settings = {
            "cluster.name": "refscope",
            "network.host": HOST,
            "http.port": self.port,
            "transport.port": self.transport_port,
            "path.data": str(data),
            "path.logs": str(logs),
            # The defaults are percentages, which stop all writes on a large disk with many GB to spare.
            "cluster.routing.allocation.disk.watermark.low": "1gb",
            "cluster.routing.allocation.disk.watermark.high": "750mb",
            "cluster.routing.allocation.disk.watermark.flood_stage": "500mb",
        }
        # The packaged options log to a path inside the installation, which this user may not write.
        options = [line for line in (packaged / "jvm.options").read_text().splitlines() if ".log" not in line]
        files = {
            f"{program.name}.yml": "".join(f"{k}: {json.dumps(v)}\n" for k, v in (settings | self.settings).items()),
            "jvm.options": "\n".join([*options, *self._java_options, ""]),
            "log4j2.properties": (packaged / "log4j2.properties").read_text(),
            **further_files,
        }
        for name, text in files.items():
            (config / name).unlink(missing_ok=True)
            (config / name).write_text(text)
        give_to_nobody(config, data, logs, temporary, *(config / name for name in files))
        environment = {
            "PATH": os.pathsep.join([os.defpath, os.environ.get("PATH", "")]),
            f"{variable_prefix}_JAVA_HOME": str(java),
            f"{variable_prefix}_PATH_CONF": str(config),
            f"{variable_prefix}_TMPDIR": str(temporary),
        }
        self.spawn([program], environment, avoid_root=True)


class OpenSearch(SearchNode):
    """`quick_start` gives up top speed for a start in half the time."""

    def __init__(
        self, folder: Path, heap: str = "1g", version: str = OPENSEARCH_VERSION, quick_start: bool = False
    ) -> None:
        super().__init__(folder, heap, quick_start)
        self._version = version

    def launch(self) -> None:
        if not self.process():
            prefix = opensearch_prefix(self._version)
            self._run(prefix / "libexec/opensearch/bin/opensearch", prefix / "lib/jvm", "OPENSEARCH", {})


class Redis(Server):
    """`options` go into redis.conf, and override what is set here."""

    def __init__(self, folder: Path, options: Mapping[str, str | int | Path] | None = None) -> None:
        super().__init__(folder)
        self.port = self.keep_port("redis")
        self.url = f"redis://{HOST}:{self.port}/0"
        self.options = dict(options or {})

    def launch(self) -> None:
        if self.process():
            return
        options = {"bind": HOST, "port": self.port, "appendonly": "yes", "save": "", "maxmemory-policy": "noeviction"}
        config = self.folder / "redis.conf"
        config.write_text("".join(f"{k} {json.dumps(str(v))}\n" for k, v in (options | self.options).items()))
        self.spawn([redis_prefix() / "bin/redis-server", config], {})

    def wait(self) -> None:
        self.wait_until(self._answers, _REDIS_START_SECONDS)

    def _answers(self) -> bool:
        try:
            with socket.create_connection((HOST, self.port), timeout=5) as connection:
                connection.sendall(b"PING\r\n")
                return connection.recv(100).startswith((b"+PONG", b"-NOAUTH"))
        except OSError:
            return False


def start_cluster(nodes: Sequence[OpenSearch]) -> None:
    """Only the first node can manage the cluster, so any other can be stopped without losing the quorum."""
    for number, node in enumerate(nodes):
        node.settings = {
            "node.name": f"node-{number}",
            "node.roles": ["data"] if number else ["data", "cluster_manager"],
            "discovery.seed_hosts": [f"{HOST}:{nodes[0].transport_port}"],
            "cluster.initial_cluster_manager_nodes": ["node-0"],
        }
        node.launch()
    for node in nodes:
        node.wait(len(nodes))
