"""Noticing a Postgres that is frozen or cut off, whose connections stay open and say nothing.

A slow statement looks the same, so when one has run for half a second, a new connection asks the
server for a sign of life. If none comes, this process's connections to it are shut, which fails
their statements, and new ones are refused at once until it answers again. If it answers but one of
its Citus workers does not, only the statements that are under way are failed.
"""

import contextlib
import logging
import os
import select
import socket
import threading
import time
import weakref
from collections import Counter
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from core.postgres import citus

log = logging.getLogger(__name__)

Target = tuple[str, str]  # Hosts and ports, as a URL lists them.

TICK_SECONDS = 0.2
SLOW_TICKS = 3
ANSWER_SECONDS = 2

_is_enabled = False
_lock = threading.Lock()
_thread: threading.Thread | None = None
_watched: weakref.WeakSet[Any] = weakref.WeakSet()  # Of `DatabaseWrapper`.
_silent: set[Target] = set()
# The host and port that answered last, to be tried first if a URL lists several.
reached: dict[Target, tuple[str, str]] = {}


def enable() -> None:
    """For programs that serve. A command would rather wait than lose its work."""
    global _is_enabled
    _is_enabled = True


def is_silent(target: Target) -> bool:
    return target in _silent


def note_reached(target: Target, opened: Any) -> None:
    reached[target] = opened.info.host, str(opened.info.port)


def watch(wrapper: Any) -> None:
    global _thread
    with _lock:
        _watched.add(wrapper)
        if _is_enabled and _thread is None:
            _thread = threading.Thread(target=_run, name="watchdog", daemon=True)
            _thread.start()


def give_up(target: Target, params: dict[str, Any]) -> None:
    with _lock:
        if not _is_enabled or target in _silent:
            return
        _silent.add(target)
        wrappers = [each for each in _watched if each.target == target]
    log.warning("Postgres has stopped answering, so whatever needs it is refused")
    for wrapper in wrappers:
        _shut(wrapper.connection)
    threading.Thread(target=_await_answer, args=(target, params), daemon=True).start()


def _run() -> None:
    # In ticks, not seconds, so that a pause of this process is not taken for the server's.
    ticks: Counter[tuple[int, int]] = Counter()
    while True:
        time.sleep(TICK_SECONDS)
        with _lock:
            busy = {(id(each), each.cursors_made): each for each in _watched if _is_busy(each)}
        ticks = Counter({statement: ticks[statement] + 1 for statement in busy})
        slow = {busy[each].target: busy[each] for each in ticks if ticks[each] >= SLOW_TICKS}
        for wrapper in slow.values():
            _examine(wrapper)
            ticks.clear()


def _is_busy(wrapper: Any) -> bool:
    opened = wrapper.connection
    return opened is not None and opened.pgconn.transaction_status == TransactionStatus.ACTIVE


def _examine(wrapper: Any) -> None:
    with contextlib.suppress(psycopg.Error, AttributeError):  # It was closed just now.
        info, params = wrapper.connection.info, wrapper.get_connection_params()
        here = {"host": info.host, "hostaddr": info.hostaddr, "port": info.port}
        if not _answers(wrapper.target, params | here):
            give_up(wrapper.target, params)
        elif wrapper.is_sharded and citus.is_a_worker_silent(params | here):
            _shut_busy(wrapper.target)


def _shut_busy(target: Target) -> None:
    # A time-out cannot end them: the coordinator would wait for the worker to cancel its part.
    log.warning("A worker of the Citus cluster has stopped answering")
    with _lock:
        busy = [each for each in _watched if each.target == target and _is_busy(each)]
    for wrapper in busy:
        _shut(wrapper.connection)


def _await_answer(target: Target, params: dict[str, Any]) -> None:
    while not _answers(target, params):
        time.sleep(TICK_SECONDS)
    _silent.discard(target)
    log.warning("Postgres answers again")


def _answers(target: Target, params: dict[str, Any]) -> bool:
    """A prompt refusal is an answer too: it holds nobody up."""
    began, params = time.monotonic(), params | {"connect_timeout": ANSWER_SECONDS}
    try:
        probe = psycopg.connect(**params)
        with contextlib.closing(probe), contextlib.closing(_socket_of(probe)) as line:
            note_reached(target, probe)
            probe.pgconn.send_query(b"SELECT 1")  # A pooler lets us in without asking Postgres.
            waiting = select.poll()
            waiting.register(line, select.POLLIN)
            return bool(waiting.poll(ANSWER_SECONDS * 1000))
    except psycopg.Error:
        return time.monotonic() - began < ANSWER_SECONDS


def _shut(opened: Any) -> None:
    if opened is not None:
        with contextlib.suppress(psycopg.Error, OSError), _socket_of(opened) as line:
            if not opened.closed:  # Or its number may be another socket's by now.
                line.shutdown(socket.SHUT_RDWR)


def _socket_of(opened: Any) -> socket.socket:
    return socket.socket(fileno=os.dup(opened.fileno()))


def _reset() -> None:
    global _lock, _thread
    _lock, _thread = threading.Lock(), None
    _watched.clear()
    _silent.clear()


os.register_at_fork(after_in_child=_reset)
