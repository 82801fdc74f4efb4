"""`streamlin run` in a subprocess, seen from outside as an operator sees it."""

import os
import signal
import sys
from http.client import HTTPConnection, HTTPException

from prometheus_client.parser import text_string_to_metric_families

from streamlin.demo.workspace import LOOPBACK, Workspace, free_port
from tests.support.waiting import PATIENCE_SECONDS, wait_until


class Metrics:
    """One scrape."""

    def __init__(self, text):
        self.text = text
        self.families = list(text_string_to_metric_families(text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def select(self, name, **labels):
        wanted = {(label, str(value)) for label, value in labels.items()}
        return [s for s in self.samples if s.name == name and wanted <= s.labels.items()]

    def total(self, name, **labels):
        """The sum over the series that have these labels, or 0 if there are none."""
        return sum(sample.value for sample in self.select(name, **labels))


class Daemon:
    """Starts at once, on a free metrics port. Closing it kills it and prints its log."""

    COMMAND = ("run", "--metrics-port")

    def __init__(self, *flags, env=None, program=(sys.executable, "-m", "streamlin")):
        self.port = free_port()
        self._workspace = Workspace()
        self._log = self._workspace.directory / "log"
        command = [*program, *self.COMMAND, self.port, *flags]
        own = {
            "STREAMLIN_METRICS__HOST": LOOPBACK,
            # So that a slow machine brings no snapshot where a test expects a replay.
            "STREAMLIN_STATE__SNAPSHOT_INTERVAL": "1h",
            "STREAMLIN_STATE__DIR": str(self._workspace.directory),
        }
        self.process = self._workspace.spawn(
            list(map(str, command)),
            self._log,
            {**os.environ, **own, **(env or {})},
        )

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    @property
    def running(self):
        return self.process.poll() is None

    def get(self, path, timeout=10):
        """The status and body of a request, or (None, "") if nothing answers."""
        connection = HTTPConnection(LOOPBACK, self.port, timeout=timeout)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except OSError, HTTPException:
            return None, ""
        finally:
            connection.close()

    def metrics(self):
        """A scrape, which is empty if nothing answers."""
        return Metrics(self.get("/metrics")[1])

    def wait_until(self, condition, what="the condition", timeout=PATIENCE_SECONDS):
        """Like `wait_until`, but fails at once if the daemon ends first."""

        def check():
            was_running = self.running
            result = condition()
            assert result or was_running, f"ended with {self.process.returncode} before {what}"
            return result

        return wait_until(check, what, timeout)

    def wait_ready(self):
        self.wait_until(lambda: self.get("/readyz")[0] == 200, "/readyz")
        return self

    def wait_for_log(self, text):
        self.wait_until(lambda: text in self.log, f"{text!r} in the log")

    def wait_for_metric(self, name, at_least, **labels):
        """Return the first scrape in which a metric's total is `at_least` this."""

        def reached():
            metrics = self.metrics()
            return metrics.total(name, **labels) >= at_least and metrics

        return self.wait_until(reached, f"{name} to reach {at_least}")

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    def wait(self):
        """Wait for the daemon to end, and return its exit status."""
        return self.process.wait(PATIENCE_SECONDS)

    def stop(self):
        self.process.terminate()
        return self.wait()

    def kill(self):
        self.process.kill()
        return self.wait()

    def close(self):
        self.kill()
        print(f"--- daemon {self.process.pid} ---\n{self.log}")
        self._workspace.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
