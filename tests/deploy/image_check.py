"""`make image-check`: builds the Dockerfile without an engine, and runs the daemon from the image.

It needs root, buildah, debootstrap and a Python in a folder of its own, as pyenv and conda install
it. It takes minutes, so `make test` leaves it out.
"""

import json
import os
import shutil
import signal
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

import streamlin
from streamlin.demo.workspace import Workspace
from tests.deploy.programs import ROOT, run
from tests.support import Daemon, unique, wait_until

pytestmark = pytest.mark.timeout(3600)

BASE, IMAGE = "localhost/base", "localhost/streamlin"
AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt"
# As an engine would: the command is process 1, on a read-only root and a volume, unprivileged.
CONTAIN = """
root=$1 user=$2; shift 2
mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs -o uid=65532 volume "$root/var/cache/streamlin"
mount -o remount,bind,ro "$root"
exec chroot --userspec="$user" "$root" "$@"
"""


class Image:
    def __init__(self, folder):
        self._folder = folder
        self._import_base()
        self._buildah("build", "--pull-never", f"--build-arg=BASE_IMAGE={BASE}", "-t", IMAGE, ROOT)
        self.config = json.loads(self._buildah("inspect", IMAGE))["OCIv1"]["config"]
        self.root = Path(self._buildah("mount", self._buildah("from", "--pull-never", IMAGE)))

    def command(self, *arguments):
        """Runs a program as the image's user on its read-only files, in the host's network."""
        namespaces = ["unshare", "--mount", "--pid", "--kill-child"]
        contained = ["sh", "-ec", CONTAIN, "contain", self.root, self.config["User"]]
        return [*namespaces, *contained, "env", *self.config["Env"], *arguments]

    def _buildah(self, *arguments):
        storage = [f"--{name}={self._folder / name}" for name in ("root", "runroot")]
        env = os.environ | {"BUILDAH_ISOLATION": "chroot"}
        return run("buildah", "--storage-driver=vfs", *storage, *arguments, env=env).stdout.strip()

    def _import_base(self):
        container = self._buildah("from", "scratch")
        root = Path(self._buildah("mount", container))
        run("debootstrap", "--variant=minbase", "--include=ca-certificates", "bookworm", root)
        # Debian's own Python is too old, so the base gets the one that runs the tests.
        home = Path(sys.base_prefix).resolve()
        shutil.copytree(home, root / home.relative_to("/"), symlinks=True)
        (root / "usr/local/bin/python3").symlink_to(Path(sys.executable).resolve())
        # Trust what this machine trusts, so that the build also works behind a proxy.
        shutil.copy(AUTHORITIES, root / AUTHORITIES.lstrip("/"))
        (root / "etc/pip.conf").write_text(f"[global]\ncert = {AUTHORITIES}\n")
        self._buildah("commit", "--rm", container, BASE)


def child_of(pid):
    return int(wait_until(Path(f"/proc/{pid}/task/{pid}/children").read_text, "a child process"))


@pytest.fixture(scope="module")
def image():
    with Workspace() as workspace:
        yield Image(workspace.directory)


def test_it_holds_the_compiled_package_and_no_build_tools(image):
    names = {path.name for path in image.root.rglob("*") if not path.is_dir()}
    assert any(name.startswith("_native__mypyc") for name in names)
    assert not names & {"cc", "gcc", "cc1", "java", "mypyc"}


def test_it_has_the_versions_that_the_tests_ran_on(image):
    site = next(image.root.glob("opt/streamlin/lib/*/site-packages"))
    installed = {f"{d.name}=={d.version}" for d in distributions(path=[str(site)])}
    pinned = set((ROOT / "constraints.txt").read_text().split())
    assert installed - pinned == {f"streamlin=={streamlin.__version__}"}


def test_it_has_its_extras_and_caches_in_its_volume(image):
    modules = "aws_msk_iam_sasl_signer, confluent_kafka.schema_registry, fastavro, granian"
    script = f"import {modules}, platformdirs; print(platformdirs.user_cache_dir('streamlin'))"
    folder = run(*image.command("python3", "-c", script)).stdout.strip()
    assert list(image.config["Volumes"]) == [folder]
    assert (image.root / folder.lstrip("/")).stat().st_uid == 65532


def test_the_daemon_runs_from_it_unprivileged_and_stops_cleanly(image, kafka):
    assert "Read-only file system" in run(*image.command("touch", "/tmp/a"), status=1).stderr
    assert image.config["Cmd"] == ["run"]
    program = image.command(*image.config["Entrypoint"])
    name, topic = unique("image"), kafka.create_topic()
    place = ["--brokers", kafka.bootstrap, "--name", name, "--input", topic, "--output", name]

    with Daemon(*place, program=program) as daemon:
        daemon.wait_ready()
        run(*program, "feed", "river:Phishing", *place)
        assert len(kafka.read(name, at_least=1250)) == 1250
        metrics = daemon.wait_for_metric("streamlin_labels_total", 1250)
        assert metrics.total("streamlin_build_info", compiled="true") == 1

        lines = Path(f"/proc/{child_of(child_of(daemon.process.pid))}/status").read_text()
        status = {key: values for key, *values in map(str.split, lines.splitlines())}
        assert set(status["Uid:"]) == {"65532"}
        assert int(status["CapEff:"][0], 16) == 0

        os.kill(child_of(daemon.process.pid), signal.SIGTERM)
        assert daemon.wait() == 0
        assert daemon.log.rstrip().endswith("stopped")


def test_sigterm_also_ends_it_while_it_starts(image, kafka):
    flags = "--brokers", kafka.bootstrap, "--name", unique("image"), "--input", unique("absent")
    with Daemon(*flags, program=image.command(*image.config["Entrypoint"])) as daemon:
        first = child_of(daemon.process.pid)
        wait_until(lambda: Path(f"/proc/{first}/comm").read_text() == "tini\n", "tini")
        child_of(first)
        os.kill(first, signal.SIGTERM)
        assert daemon.wait() in (0, 128 + signal.SIGTERM)
