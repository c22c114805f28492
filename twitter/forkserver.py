"""Loads Twite once and forks the launcher's programs, which then share its memory.

`twitter.stack.forking` is the launcher's side. A dot says that the code has loaded. After that a
request is a line of JSON, and its answer a pid.
"""

import json
import os
import runpy
import signal
import socket
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from setproctitle import setproctitle

from twitter import preloading
from twitter.stack.program import signal_when_orphaned

# What the relay and the workers would each load for themselves.
_CELERY = ("twitter.celery", "celery.bin.celery", "celery.apps.worker", "kombu.transport.redis")


class Request(NamedTuple):
    module_args: list[str]
    log: str
    stop_signal: int


def main() -> None:
    launcher = os.getppid()
    for module in _CELERY:
        import_module(module)
    preloading.for_requests()
    if request := _serve(int(sys.argv[1])):
        _become(request, launcher)


def _serve(descriptor: int) -> Request | None:
    """Returns a request in each program's new process, and None here once the launcher is done."""
    with socket.socket(fileno=descriptor) as channel, channel.makefile() as lines:
        channel.sendall(b".")
        for line in lines:
            answer, tell = os.pipe()
            if not (go_between := os.fork()):
                _leave_parent(tell)
                os.close(answer)
                os.close(tell)
                return Request(*json.loads(line))
            os.close(tell)
            os.waitpid(go_between, 0)
            with os.fdopen(answer, "rb") as pid:
                channel.sendall(pid.read())
    return None


def _leave_parent(tell: int) -> None:
    """Go on in a process whose parent has ended, so that the launcher adopts it."""
    parent = os.getpid()
    if os.fork():
        os._exit(0)
    os.setsid()
    while os.getppid() == parent:
        time.sleep(0.001)
    os.write(tell, b"%d\n" % os.getpid())


def _become(request: Request, launcher: int) -> None:
    if stop_with_launcher := signal_when_orphaned(signal.Signals(request.stop_signal)):
        stop_with_launcher()
    if os.getppid() != launcher:
        sys.exit("The launcher has gone.")
    with Path(request.log).open("ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    sys.argv = request.module_args
    setproctitle(f"python -m {' '.join(sys.argv)}")
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
