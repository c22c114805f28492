"""A real `twite up` in a folder and on a port of its own, for end-to-end tests and drills.

with Stack(env={"TWITE_RATE_LIMITS": "off"}) as stack:
    token = stack.twite("token", "ada").stdout.strip()
    httpx.get(f"{stack.url}/v1/timeline/home", headers={"Authorization": f"Bearer {token}"})
"""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.stack import template
from tests.stack.throwaway import neutral_environment
from twitter.stack import status
from twitter.stack.folder import DataFolder
from twitter.stack.ports import free_port
from twitter.stack.program import signal_when_orphaned

ROOT = Path(__file__).resolve().parents[2]
TWITE = (sys.executable, str(ROOT / "manage.py"))


def wait_for(condition, *, seconds=30, every=0.05):
    """Poll until `condition` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} was still false after {seconds} s")
        time.sleep(every)
    return result


class Stack:
    """`args` go to `twite up`. Twite's settings come from `env` alone, never from the caller's."""

    template_dir = None  # Set for a test run: see `start`.

    def __init__(self, *args, env=None, data_dir=None, port=None, command=TWITE):
        self._scratch = tempfile.TemporaryDirectory(prefix="twite-stack-")
        self._console = Path(self._scratch.name) / "console"
        self.data_dir = Path(data_dir or Path(self._scratch.name) / "data").resolve()
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.args, self.env, self.command = args, env or {}, command
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exception):
        self.close()

    @property
    def output(self):
        """What the launcher has printed since it was last started."""
        return self._console.read_text()

    def launch(self):
        """Start without waiting. On Linux, the stack ends with the thread that calls this."""
        with self._console.open("w") as console:
            self.process = subprocess.Popen(
                [*self.command, "up", "--port", str(self.port), *self.args],
                env=self._environment() | self.env,
                cwd=self._scratch.name,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                preexec_fn=signal_when_orphaned(signal.SIGTERM),
            )
        return self

    def start(self):
        """For a true first start, choose a data folder or call `launch`."""
        is_ordinary = self.command == TWITE and "DATABASE_URL" not in self.env
        is_new = self.data_dir.is_relative_to(self._scratch.name) and not self.data_dir.exists()
        if self.template_dir and is_ordinary and is_new:
            template.copy(self.template_dir, self.data_dir)
        return self.launch().wait_until_ready()

    def wait_until_ready(self):
        ready = f"Ready: {self.url}\n"
        wait_for(lambda: ready in self.output or self.process.poll() is not None, seconds=180)
        if ready not in self.output:
            raise RuntimeError(f"`twite up` exited with {self.process.returncode}:\n{self.output}")
        return self

    def stop(self, number=signal.SIGTERM):
        """Signal the launcher and return its exit status. The data stays, for another `start`."""
        self.process.send_signal(number)
        try:
            return self.process.wait(timeout=45)
        finally:
            self.process.kill()

    def close(self):
        """Stop, and delete the data unless the caller chose its folder."""
        try:
            if self.process:
                self.stop()
        finally:
            self._scratch.cleanup()

    def twite(self, *args, check=True, env=None, timeout=180):
        """Run a command as from another shell, which knows only the data folder."""
        result = subprocess.run(
            [*self.command, *map(str, args)],
            env=self._environment() | (env or {}),
            cwd=self._scratch.name,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        if check and result.returncode:
            raise RuntimeError(
                f"`twite {args[0]}` exited with {result.returncode}:\n{result.stderr}"
            )
        return result

    def status(self):
        """What `twite status --json` prints, without the cost of starting Python."""
        return status.read(DataFolder(self.data_dir))

    def drain(self, seconds=60):
        """Wait until the workers have handled every event."""
        database = self.status()["database_url"]
        wait_for(lambda: status.outbox_pending(database) == 0, seconds=seconds, every=0.2)

    def log(self, name):
        """The log of web, relay, worker, postgres, cache or broker."""
        return (self.data_dir / "logs" / f"{name}.log").read_text()

    def _environment(self):
        return neutral_environment() | {"TWITE_DATA_DIR": str(self.data_dir)}
