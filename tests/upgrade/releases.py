"""Earlier releases of Twite, unpacked from git history and run with today's dependencies."""

import io
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

from tests.stack.harness import ROOT, wait_for
from tests.stack.throwaway import neutral_environment
from twitter.stack.ports import LOOPBACK
from twitter.stack.program import signal_when_orphaned

# Every release that an operator may upgrade from, by its number in `core.releases`.
COMMITS = {
    1: "5af9c72",
}


class Release:
    def __init__(self, number, root):
        self.number, self.commit, self.root = number, COMMITS[number], root.resolve()
        self.command = (sys.executable, str(self.root / "manage.py"))
        if not _is_in_history(self.commit):
            pytest.skip(f"Release {number} needs git, and a history that has commit {self.commit}")
        archive = _git("archive", self.commit)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            # Not every Python 3.11 has `filter`, and the archive is our own.
            files.extraction_filter = lambda member, path: member
            files.extractall(self.root)

    def pull(self):
        """Change the files into today's as `git pull` would, which leaves bytecode behind."""
        released = _names(_git("ls-tree", "-rz", "--name-only", self.commit))
        listed = _names(_git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        todays = {name for name in listed if (ROOT / name).is_file()}
        for name in released - todays:
            (self.root / name).unlink()
        for name in todays:
            source, target = ROOT / name, self.root / name
            if name not in released or source.read_bytes() != target.read_bytes():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, target)

    def assert_runs(self, *processes):
        """Today's code is installed in the same environment, and must not be what they import."""
        assert processes
        started_with = {(each.cwd(), each.environ().get("PYTHONPATH", "")) for each in processes}
        for cwd, path in started_with:
            found = subprocess.check_output(
                [sys.executable, "-P", "-c", "import twitter; print(twitter.__file__, end='')"],
                env={"PYTHONPATH": path},
                cwd=cwd,
            )
            assert Path(found.decode()) == self.root / "twitter" / "__init__.py"

    @contextmanager
    def web(self, settings):
        """Run one web process of this release, and yield its URL."""
        loaded = self.root / "web.loaded"
        loaded.unlink(missing_ok=True)
        with socket.create_server((LOOPBACK, 0)) as listener:
            listener.setblocking(False)
            url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
            options = [f"--listeners={listener.fileno()}", "--processes=1", f"--loaded={loaded}"]
            own = {"PYTHONPATH": str(self.root), "TWITE_METRICS_DIR": str(self.root / "metrics")}
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "twitter.web", *options],
                env=neutral_environment() | settings | own,
                cwd=self.root,
                pass_fds=[listener.fileno()],
                preexec_fn=signal_when_orphaned(signal.SIGTERM),
            )
        try:
            wait_for(lambda: loaded.exists() or process.poll() is not None, seconds=90)
            httpx.get(f"{url}/healthz", trust_env=False, timeout=60).raise_for_status()
            self.assert_runs(psutil.Process(process.pid))
            yield url
        finally:
            process.terminate()
            process.wait(timeout=90)


def _git(*args):
    return subprocess.check_output(["git", *args], cwd=ROOT)


def _is_in_history(commit):
    find = ["git", "cat-file", "-e", commit]
    return shutil.which("git") and not subprocess.run(find, cwd=ROOT).returncode


def _names(listing):
    return set(listing.decode().split("\0")) - {""}
