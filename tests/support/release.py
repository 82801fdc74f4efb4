"""Release 0.2.0, out of the project's history, for upgrades and comparisons."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

RELEASE_COMMIT = "986e28b"
_PROJECT = Path(__file__).parents[2]
# Without -P, the working directory's streamlin would come before the one on PYTHONPATH.
RELEASE_PROGRAM = (sys.executable, "-P", "-m", "streamlin")


def unpack_release(directory):
    """Returns the environment in which `RELEASE_PROGRAM` runs it."""
    command = ["git", "-C", _PROJECT, "archive", RELEASE_COMMIT]
    archive = subprocess.run(command, capture_output=True, check=False)
    assert archive.returncode == 0, f"the clone lacks commit {RELEASE_COMMIT}: fetch its history"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(directory)
    return {"PYTHONPATH": str(directory)}


def compiled_release():
    """Builds it under build/, once. Returns its environment."""
    directory = _PROJECT / "build" / f"release-{RELEASE_COMMIT}"
    if not (directory / "compiled").exists():
        unpack_release(directory)
        command = [sys.executable, "setup.py", "build_ext", "--inplace"]
        subprocess.run(command, cwd=directory, capture_output=True, check=True)
        (directory / "compiled").touch()
    return {"PYTHONPATH": str(directory)}
