"""The drill's hands on its stack. Only the launcher and its descendants are ever signalled."""

import json
import signal
from contextlib import contextmanager, suppress

import psutil
import psycopg
import redis

from tests.stack.harness import wait_for
from twitter.stack.processes import living, send


class Machine:
    def __init__(self, stack):
        self.stack = stack
        status = stack.status()
        self.cache, self.broker = (
            redis.Redis.from_url(status[url], socket_timeout=10, retry=None)
            for url in ("redis_url", "broker_url")
        )
        self._database_url = status["database_url"]
        self._launcher = psutil.Process(stack.process.pid)

    def database(self):
        return psycopg.connect(self._database_url, autocommit=True, connect_timeout=10)

    def sql(self, statement, **params):
        with self.database() as connection:
            cursor = connection.execute(statement, params or None)
            return cursor.fetchall() if cursor.description else None

    def processes(self, program):
        """A program's main process, then its descendants; nothing while it is down."""
        listed = json.loads((self.stack.data_dir / "processes.json").read_text())
        pids = [each["pid"] for each in listed if each["name"] == program]
        for child in self._launcher.children():
            with suppress(psutil.NoSuchProcess):
                if child.pid in pids:
                    return living([child, *child.children(recursive=True)])
        return []

    def end(self, processes, number=signal.SIGKILL):
        assert processes, "there is nothing to end"
        send(number, processes)
        wait_for(lambda: not living(processes))

    @contextmanager
    def frozen(self, processes):
        assert processes, "there is nothing to freeze"
        try:
            send(signal.SIGSTOP, processes)
            yield
        finally:
            send(signal.SIGCONT, processes)

    @contextmanager
    def down(self, program, number=signal.SIGKILL):
        """The launcher would restart the program at once, so it is frozen meanwhile."""
        with self.frozen([self._launcher]):
            self.end(self.processes(program)[:1], number)
            yield
            assert not self.processes(program), f"{program} did not stay down"


def wait_until_answering(ask):
    def answers():
        with suppress(redis.RedisError, psycopg.OperationalError):
            return ask()

    wait_for(answers, seconds=60)
