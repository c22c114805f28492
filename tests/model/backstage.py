"""What happens behind the API: workers, crashes, and Redis losing things."""

import threading
from contextlib import ExitStack, contextmanager
from contextvars import Context
from random import Random
from unittest import mock

from redis.connection import AbstractConnection
from redis.exceptions import ConnectionError as Unreachable

from core.cache import generation, local, redis
from outbox import running
from outbox.models import Job
from tests import jobs


class Died(BaseException):
    """Not an `Exception`, so that nothing in the product can tidy up after it."""


@contextmanager
def before_call(module, name, number, action):
    """Do `action` just before this thread's call of that number, counted from 0."""
    real, thread, calls = getattr(module, name), threading.get_ident(), iter(range(number + 1))

    def counted(*args, **kwargs):
        if threading.get_ident() == thread and next(calls, None) == number:
            action()
        return real(*args, **kwargs)

    with mock.patch.object(module, name, counted):
        yield


def dying(cache_updates):
    """The process dies after its commit and this many of its changes to the cache."""

    def die():
        raise Died

    return before_call(generation, "update", cache_updates, die)


def interrupted(round_trips, action):
    def as_another_request():
        with mock.patch.object(local, "process", local.process):
            Context().run(action)

    return before_call(redis, "round_trip", round_trips, as_another_request)


class WebProcesses:
    """Each read goes to one of three, which have process caches of their own."""

    def __init__(self, edges):
        caches, dice, real = [local.ProcessCache() for _ in range(3)], Random(0), local.catch_up

        def catch_up(expect):
            local.process = chosen = dice.choice(caches)
            before = sum(map(len, chosen.shelves.values()))
            real(expect)
            after = sum(map(len, chosen.shelves.values()))
            edges["a process dropped what another had changed"] += 0 < after < before

        self._patch = mock.patch.multiple(local, catch_up=catch_up, process=local.process)
        self._patch.start()

    def stop(self):
        self._patch.stop()


class Workers:
    """Runs the outbox's jobs with the real handlers, in any order and any number of times."""

    def __init__(self):
        self.seen = []

    def watching_inline_jobs(self):
        return before_call(generation, "update", 0, self._remember)

    def run(self, job_id):
        running.run([job_id])
        assert not list(Job.objects.exclude(last_error="").values_list("handler", "last_error"))

    def run_again(self, job):
        self.run(Job.objects.create(handler=job.handler, queue=job.queue, event=job.event).id)

    def settle(self):
        self._remember()
        jobs.drain()

    def _remember(self):
        newest = self.seen[0].id if self.seen else 0
        self.seen[:0] = Job.objects.filter(id__gt=newest).order_by("-id")


class Network:
    """The way to Redis. While it is cut, Redis keeps what it has and misses every write."""

    def __init__(self):
        self.is_cut = False
        self._patches = ExitStack()

    def cut(self):
        self.is_cut = True
        patch = mock.patch.object(
            AbstractConnection, "send_packed_command", side_effect=Unreachable("cut by the test")
        )
        self._patches.enter_context(patch)

    def mend(self):
        if self.is_cut:
            self.is_cut = False
            self._patches.close()
            generation.poll()


def evict(pattern):
    if keys := redis.round_trip([("KEYS", pattern)])[0]:
        redis.round_trip([("DEL", *keys)])
