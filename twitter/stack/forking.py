"""Starting programs as forks of `twitter.forkserver`, so that Twite's code is in memory once."""

import ctypes
import json
import os
import socket
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from twitter.stack.program import Program

PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Fork:
    """As much of `subprocess.Popen` as the supervisor needs."""

    pid: int
    returncode: int | None = None
    stdin = None

    def poll(self) -> int | None:
        if self.returncode is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode


class ForkServer:
    """Only on Linux, where a process can adopt its grandchildren."""

    def __init__(self, program: Program, logs: Path) -> None:
        self._program = program
        self._has_settled = False
        self._channel, theirs = socket.socketpair()
        with theirs:
            command = [*program.command, str(theirs.fileno())]
            serving = replace(program, command=command, sockets=[theirs])
            self._popen = serving.spawn(logs / f"{program.name}.log")

    def has_settled(self) -> bool:
        """Has it loaded the code, or ended?"""
        if not self._has_settled:
            with suppress(BlockingIOError):
                self._channel.recv(1, socket.MSG_DONTWAIT)
                self._has_settled = True
        return self._has_settled

    def fork(self, program: Program, log: Path) -> Fork | None:
        """None if the program must be started by itself, which also shows why code won't load."""
        if not program.module_args or program.sockets or program.env != self._program.env:
            return None
        program.before_start()
        request = json.dumps([program.module_args, str(log), program.stop_signal])
        prctl = ctypes.CDLL(None).prctl
        prctl(PR_SET_CHILD_SUBREAPER, 1)
        try:
            with suppress(ConnectionError):
                self._channel.sendall(f"{request}\n".encode())
                if pid := self._channel.recv(32):
                    return Fork(int(pid))
        finally:
            prctl(PR_SET_CHILD_SUBREAPER, 0)
        return None

    def close(self) -> None:
        """Its forks go on sharing what it loaded."""
        self._channel.close()
        self._popen.kill()
        self._popen.wait()
