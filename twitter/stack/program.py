"""A program that the launcher runs, and how it is started."""

import ctypes
import os
import pwd
import resource
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from twitter.stack.errors import StackError
from twitter.stack.locations import checkout

PR_SET_PDEATHSIG = 1
OPEN_FILES = 10_240 if sys.platform == "darwin" else 65_536  # macOS refuses more.


@dataclass(frozen=True, kw_only=True)
class Program:
    name: str
    command: Sequence[str | Path]
    cwd: Path
    env: Mapping[str, str]
    module_args: Sequence[str] = ()  # If its command is `python -m ...`.
    account: pwd.struct_passwd | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    is_ready: Callable[[psutil.Process], bool] = lambda process: True
    before_start: Callable[[], None] = lambda: None
    # Held open here, so that they outlast each process.
    sockets: Sequence[socket.socket] = ()
    # When it is replaced: have it take no new work, and say how to tell that it has none left.
    drain: Callable[[list[psutil.Process]], Callable[[], bool]] = lambda family: lambda: True

    def spawn(self, log: Path, *, stdin: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        """Start in a session of its own: Ctrl-C reaches only us, and we choose the order."""
        self.before_start()
        try:
            with log.open("ab") as output:
                return subprocess.Popen(
                    self.command,
                    cwd=self.cwd,
                    env=self.env,
                    stdin=stdin,
                    stdout=output,
                    stderr=output,
                    user=self.account.pw_uid if self.account else None,
                    group=self.account.pw_gid if self.account else None,
                    extra_groups=[] if self.account else None,
                    pass_fds=[each.fileno() for each in self.sockets],
                    start_new_session=True,
                    preexec_fn=signal_when_orphaned(self.stop_signal),
                )
        except OSError as error:
            user = f" as {self.account.pw_name}" if self.account else ""
            raise StackError(f"Cannot run {self.name}{user}: {error}") from error


def python(name: str, *module_args: str, cwd: Path, settings: Mapping[str, str]) -> Program:
    """`python -m ...` with this interpreter and this copy of Twite."""
    # Without SPT_NOENV, setting a process's title overwrites what the system shows as its settings.
    env = {**os.environ, **settings, "PYTHONUNBUFFERED": "1", "SPT_NOENV": "1"}
    if sys.platform == "darwin":
        # Our servers fork after loading code. macOS kills such a child when it first calls a
        # system framework, as libpq does to look for Kerberos tickets.
        env = {"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES", "PGGSSENCMODE": "disable", **env}
    if clone := checkout():
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(clone), env.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", *module_args]
    return Program(name=name, command=command, module_args=module_args, cwd=cwd, env=env)


def allow_many_open_files() -> None:
    """For every program that we start. A shell allows 1,024, or 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def signal_when_orphaned(number: signal.Signals) -> Callable[[], object] | None:
    """A `preexec_fn` that has Linux stop the child even if its parent is killed outright."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(PR_SET_PDEATHSIG, int(number))
