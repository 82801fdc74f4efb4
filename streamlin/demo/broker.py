"""A throw-away Apache Kafka cluster on loopback, for the demo, the tests and the benchmarks."""

import base64
import secrets
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import Self

from streamlin.demo.java import KAFKA_VERSION, java_command
from streamlin.demo.workspace import LOOPBACK, Workspace, free_port, is_free, last_words
from streamlin.errors import UserError

#: Quick to start and small. A benchmark should pass options that leave the optimising compiler on.
LIGHT_JVM = ("-Xms64m", "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")

_CLIENT = "CLIENT"
_START_SECONDS = 180
_READY_LINE = "Kafka Server started"
_PROPERTIES = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": _CLIENT,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 3,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.index.size.max.bytes": 1 << 20,
    "num.network.threads": 2,
    "num.io.threads": 4,
    "background.threads": 2,
}


class Node:
    """One broker, which is also a controller. Its data and ports survive a restart.

    `ports` and `advertised_ports` are by listener name. Change the second before `start` to send
    clients through a proxy.
    """

    def __init__(self, cluster: LocalKafka, node_id: int, ports: dict[str, int]) -> None:
        self.id = node_id
        self.ports = ports
        self.advertised_ports = dict(ports)
        self._cluster = cluster
        self._home = cluster.workspace.directory / f"node-{node_id}"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def log(self) -> str:
        """What the node has printed since it last started."""
        return (self._home / "log").read_text(errors="replace")

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def launch(self) -> None:
        """Start the process without waiting for it."""
        for port in self.ports.values():
            if not is_free(port):
                raise UserError(f"port {port} is not free for the local Kafka: choose another")
        self._home.mkdir(exist_ok=True)
        config = self._home / "server.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in self._config().items()))
        if not (self._home / "data").exists():
            self._cluster.run_tool(
                "kafka.tools.StorageTool",
                *("format", f"--cluster-id={self._cluster.id}", f"--config={config}"),
                *self._cluster.format_arguments,
            )
        command = self._cluster.java("kafka.Kafka", str(config))
        self._process = self._cluster.workspace.spawn(command, self._home / "log")

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while _READY_LINE not in self.log:
            if not self.running or time.monotonic() > deadline:
                raise UserError(f"the local Kafka did not start: {last_words(self.log)}")
            time.sleep(0.05)

    def stop(self) -> None:
        """Shut down in order, handing over what this node leads."""
        if self._process:
            self._process.terminate()
            self._process.wait()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _config(self) -> dict[str, object]:
        def endpoints(ports: Mapping[str, int]) -> str:
            return ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in ports.items())

        nodes, protocols = self._cluster.nodes, self._cluster.protocols
        replicas = min(len(nodes), 3)
        in_sync = replicas // 2 + 1
        return {
            **_PROPERTIES,
            "node.id": self.id,
            "log.dirs": self._home / "data",
            "listeners": endpoints(self.ports),
            "advertised.listeners": endpoints(self.advertised_ports),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "controller.quorum.voters": ",".join(
                f"{node.id}@{LOOPBACK}:{node.ports['CONTROLLER']}" for node in nodes
            ),
            "default.replication.factor": replicas,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.replication.factor": replicas,
            "min.insync.replicas": in_sync,
            "transaction.state.log.min.isr": in_sync,
            **self._cluster.properties,
        }


class LocalKafka:
    """Apache Kafka in KRaft mode. As a context manager it starts, and is then removed whole.

    Args:
        port: The first node's plain-text port. Every other port is a free one.
        nodes: The number of brokers.
        listeners: Further listeners, each a name with its security protocol: `{"TLS": "SSL"}`.
        properties: Broker properties to add or override.
        format_arguments: Further arguments to `kafka-storage format`, such as `--add-scram`.
        jvm_options: The heap, the collector and the compiler.
        version: Any release of Kafka that has KRaft.
    """

    def __init__(
        self,
        port: int | None = None,
        *,
        nodes: int = 1,
        listeners: Mapping[str, str] | None = None,
        properties: Mapping[str, object] | None = None,
        format_arguments: Sequence[str] = (),
        jvm_options: Sequence[str] = LIGHT_JVM,
        version: str = KAFKA_VERSION,
    ) -> None:
        self.id = base64.urlsafe_b64encode(b"\x01" + secrets.token_bytes(15)).decode().rstrip("=")
        self.protocols = {_CLIENT: "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **(listeners or {})}
        self.properties = dict(properties or {})
        self.format_arguments = format_arguments
        self._java = [*java_command(version), *jvm_options]
        self.workspace = Workspace()
        ports = [{name: free_port() for name in self.protocols} for _ in range(nodes)]
        if port is not None:
            ports[0][_CLIENT] = port
        self.nodes = [Node(self, node_id, own) for node_id, own in enumerate(ports)]

    @property
    def bootstrap(self) -> str:
        """The plain-text bootstrap servers."""
        return self.address(_CLIENT)

    def address(self, listener: str) -> str:
        """The bootstrap servers of one listener."""
        return ",".join(f"{LOOPBACK}:{node.advertised_ports[listener]}" for node in self.nodes)

    def start(self) -> None:
        """Start every node that is not running. None is ready before most of them are up."""
        stopped = [node for node in self.nodes if not node.running]
        for node in stopped:
            node.launch()
        for node in stopped:
            node.wait_until_ready()

    def check(self) -> None:
        """Raise if a node has stopped."""
        for node in self.nodes:
            if not node.running:
                raise UserError(f"the local Kafka has stopped: {last_words(node.log)}")

    def java(self, main_class: str, *arguments: str) -> list[str]:
        """The command line that runs a class from Kafka's jars."""
        return [*self._java, f"-Djava.io.tmpdir={self.workspace.directory}", main_class, *arguments]

    def run_tool(self, main_class: str, *arguments: str) -> str:
        """Run one of Kafka's command-line tools to its end, and return what it printed."""
        log = self.workspace.directory / f"tool-{secrets.token_hex(4)}.log"
        status = self.workspace.spawn(self.java(main_class, *arguments), log).wait()
        printed = log.read_text(errors="replace")
        if status:
            raise UserError(f"{main_class} ended with status {status}: {last_words(printed)}")
        return printed

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
