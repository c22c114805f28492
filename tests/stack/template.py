"""A migrated, empty data folder. A copy of it spares a stack `initdb` and the migrations."""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

from tests.stack.throwaway import neutral_environment
from twitter.stack import servers
from twitter.stack.application import Application
from twitter.stack.folder import Credentials, DataFolder, read_json, write_json
from twitter.stack.supervisor import Supervisor


def copy(template, data_dir):
    """The first process to ask for `template` makes it, and the others wait."""
    with template.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            # In a process of its own, because a supervisor takes over the signals.
            command = [sys.executable, "-m", __name__, template]
            subprocess.run(command, env=neutral_environment(), check=True)
    shutil.copytree(template, data_dir, ignore=shutil.ignore_patterns("logs", "lock"))


def make(template):
    draft = DataFolder(template.with_suffix(".new"))
    with draft.claimed(), Supervisor(draft) as supervisor:
        settings = servers.start(supervisor, given={}, durable=False)
        app = Application(draft.path, settings | {"TWITE_DATA_DIR": str(draft.path)})
        supervisor.run(app.command("migrate", "--no-input"))
    credentials = read_json(draft.credentials_file, Credentials)
    for endpoint in (credentials.postgres, credentials.cache, credentials.broker):
        endpoint.port = None  # Or copies that start together would all try the same ports.
    write_json(draft.credentials_file, credentials)
    draft.path.rename(template)


if __name__ == "__main__":
    make(Path(sys.argv[1]))
