"""Runs Python on a Postgres and two Redis servers that last as long as it: pytest, or a worker."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from twitter.stack import servers
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder
from twitter.stack.program import signal_when_orphaned
from twitter.stack.supervisor import StopRequested, Supervisor

# These say where files are, not how Twite behaves.
KEPT = {"TWITE_TEST_DATA", "TWITE_TEST_CITUS", "TWITE_CACHE_DIR", "TWITE_CONDA_CHANNEL"}
DROPPED = (
    *("TWITE_", "CELERY_", "DJANGO_SETTINGS_MODULE", *servers.URL_SETTINGS),
    "PYTHONDONTWRITEBYTECODE",  # Or each of the many processes that tests start compiles Twite.
)


def neutral_environment():
    """This process's environment, without anything that configures Twite."""
    kept = {k: v for k, v in os.environ.items() if k in KEPT or not k.startswith(DROPPED)}
    return kept | {"SPT_NOENV": "1"}  # Or a release's Celery hides its settings as it names itself.


def main(python_args):
    with tempfile.TemporaryDirectory(prefix="twite-test-") as temporary:
        folder = DataFolder(Path(temporary).resolve())
        with folder.claimed(), Supervisor(folder) as supervisor:
            settings = servers.start(supervisor, given={}, durable=False)
            # With this data folder, no command in a test can find the developer's own stack.
            env = neutral_environment() | settings | {"TWITE_DATA_DIR": str(folder.path)}
            return run_python(python_args, env)


def run_python(args, env):
    python = subprocess.Popen(
        [sys.executable, *args],
        env=env,
        preexec_fn=signal_when_orphaned(signal.SIGINT),
    )

    def interrupt(number, frame):
        # Ctrl-C reaches pytest by itself, and a second one would cut its clean-up short.
        if number != signal.SIGINT or not in_foreground():
            python.send_signal(signal.SIGINT)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, interrupt)
    return python.wait()


def in_foreground():
    try:
        with Path("/dev/tty").open() as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except StopRequested:
        sys.exit(130)
    except StackError as error:
        sys.exit(f"bin/test: {error}")
