"""The thread that keeps every stream up to date. It does the blocking work, and owns all state."""

import contextlib
import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from django.db import Error as DatabaseError
from django.db import connection

from core import outages
from core.cache import generation
from core.errors import Problem, unavailable
from streaming import audience, changes
from streaming.batch import Batch
from streaming.deferrals import Deferrals
from streaming.delivery import Delivery, chunks, load_readers
from streaming.events import FiltersChanged, Heartbeat, Refusal, Reset
from streaming.guard import Guard
from streaming.outlet import OnLoop, Outlet
from streaming.position import Position
from streaming.replays import Replays
from streaming.streams import Registry, Stream
from streaming.tail import Tail
from streaming.topics import Kind, Label, Topic

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
# Once the change log has stood still for a while, Postgres is asked less often.
BUSY_FOR_SECONDS = 3
QUIET_TICK_SECONDS = 0.5
IDLE_SECONDS = 10
HEARTBEAT_SECONDS = 15
# How long streams wait for a region's lease, before their readers are sent to look elsewhere.
UNVOUCHED_SECONDS = 5
# What a round may spend on replays and deferrals, before it looks for new changes again.
SLOW_WORK_SECONDS = 0.05

_CHANGES_A_BATCH = 100
_STREAMS_A_CHUNK = 250


class Hub:
    """Any thread may call `join`, `leave`, `subscribe` and `stop`."""

    def __init__(self, on_loop: OnLoop) -> None:
        self._registry = Registry()
        self._outlet = Outlet(self._registry, on_loop)
        self._guard = Guard(self._registry)
        self._replays = Replays(self._registry, self._outlet)
        self._deferrals = Deferrals(self._outlet)
        self._tail: Tail | None = None  # While there are streams.
        self._requests: deque[Callable[[], None]] = deque()
        self._joining: list[Stream] = []
        self._woken = threading.Event()
        self._is_stopping = False
        self._read_at = self._heartbeat_due = 0.0
        self._unvouched_since = math.inf

    @property
    def lag_seconds(self) -> float:
        """How long ago the streams were last up to date."""
        return time.monotonic() - self._read_at if self._tail else 0.0

    def join(self, stream: Stream) -> None:
        self._requests.append(partial(self._add, stream))
        self._woken.set()

    def leave(self, stream: Stream) -> None:
        self._requests.append(partial(self._registry.remove, stream))

    def subscribe(self, stream: Stream, label: Label, find: Callable[[], Sequence[Topic]]) -> None:
        """`find` may query, and refuse with a `Problem`. No topics end the subscription."""
        self._requests.append(partial(self._subscribe, stream, label, find))

    def stop(self) -> None:
        self._is_stopping = True
        self._woken.set()

    def run(self) -> None:
        was_failing = False
        while not self._is_stopping:
            has_more = False
            try:
                has_more, was_failing = self.step(), False
            except Exception as error:
                self._recover(error, was_failing)
                was_failing = True
            if not has_more:
                self._woken.wait(TICK_SECONDS if self._registry.by_user else IDLE_SECONDS)
                self._woken.clear()
                if not (self._registry.by_user or self._requests):
                    self._rest()
        self._rest()

    def step(self) -> bool:
        """One round. True if there is more to do at once."""
        self._beat()
        while self._requests:
            self._requests[0]()
            self._requests.popleft()  # Only now, so that an outage loses none.
        if not self._registry.by_user:
            self._tail = None
            return False
        self._check_tokens()
        tail = self._read_changes()
        if self._joining:
            self._start_joiners(tail)
        deadline = time.monotonic() + SLOW_WORK_SECONDS
        while time.monotonic() < deadline:
            has_checked = self._deferrals.take_turn(self._horizon)
            if not (self._replays.take_turn(self._horizon, tail.upgrades) or has_checked):
                return False
        return True

    @property
    def _horizon(self) -> int:
        """Every live stream has been offered every change up to here."""
        assert self._tail
        return min(self._tail.horizon, self._deferrals.horizon)

    def _add(self, stream: Stream) -> None:
        self._registry.add(stream)
        self._guard.watch(stream)
        self._joining.append(stream)

    def _subscribe(self, stream: Stream, label: Label, find: Callable[[], Sequence[Topic]]) -> None:
        if stream not in self._registry:
            return
        with self._outlet.dropping_on_error(stream):
            try:
                self._registry.set_subscription(stream, label, find())
            except Problem as problem:
                self._outlet.announce([stream], Refusal(problem), label)

    def _recover(self, error: Exception, was_failing: bool) -> None:
        """After an outage the streams go on where they were. Those not yet answered are refused."""
        if not (isinstance(error, DatabaseError) or outages.is_outage(error)):
            log.exception("Ending every stream, so that none skips an event")
            self._outlet.drop(self._registry.all())
            self._tail, self._deferrals = None, Deferrals(self._outlet)
        elif not was_failing:
            log.warning("The streams are waiting for Postgres: %s", error)
        self._outlet.drop(self._joining)
        self._joining = []
        with contextlib.suppress(DatabaseError):
            connection.close()

    def _rest(self) -> None:
        self._unvouched_since = math.inf
        generation.stop_polling()
        with contextlib.suppress(DatabaseError):
            connection.close()

    def _check_lease(self) -> None:
        """A second region that has none may not know of a delete, or of a revoked token."""
        if generation.is_vouched_for():
            self._unvouched_since = math.inf
            return
        self._unvouched_since = min(self._unvouched_since, time.monotonic())
        if time.monotonic() > self._unvouched_since + UNVOUCHED_SECONDS:
            self._outlet.drop(self._registry.all())
        raise unavailable("This region is not up to date.")

    def _check_tokens(self) -> None:
        self._check_lease()
        findings = self._guard.check()
        self._outlet.end(findings.ended)
        for stream in findings.with_new_filters:
            for label, topics in stream.subscriptions.items():
                if stream.is_live and Topic(Kind.HOME, stream.user_id) in topics:
                    self._outlet.announce([stream], FiltersChanged(), label)

    def _read_changes(self) -> Tail:
        now = time.monotonic()
        is_busy = now < self._guard.last_write + BUSY_FOR_SECONDS
        if self._tail is None:
            self._read_at, self._heartbeat_due = now, now + HEARTBEAT_SECONDS
            self._tail = Tail()
        elif is_busy or self._joining or now >= self._read_at + QUIET_TICK_SECONDS:
            for some in chunks(self._tail.read(), _CHANGES_A_BATCH):
                self._broadcast(Batch(some))
                self._tail.done(some)
            self._tail.advance()
            self._read_at = now
        return self._tail

    def _broadcast(self, batch: Batch) -> None:
        offered = audience.by_topic(batch, self._registry)
        streams = {s: None for topic in offered for s in self._registry.subscribers(topic)}
        work = Delivery(batch, offered, self._horizon, may_defer=True)
        for some in chunks([each for each in streams if each.is_live], _STREAMS_A_CHUNK):
            self._check_tokens()
            self._outlet.deliver(work, some)
        for change, waiting in work.deferred.items():
            self._deferrals.add(change, waiting)

    def _start_joiners(self, tail: Tail) -> None:
        """Straight after a read of the changes, so that they begin at the present."""
        joiners, horizon = [each for each in self._joining if each in self._registry], self._horizon
        viewers, _ = load_readers([each.user_id for each in joiners])
        expired = []
        for stream in joiners:
            if stream.position and not stream.position.can_resume():
                expired += [stream] if stream.position.floor else []
                # What is there already counts as sent, or the first resume would bring it.
                viewer = viewers[stream.user_id]
                there = changes.page_for(viewer, horizon, ()).items if tail.recent else []
                stream.position = Position(horizon, (each.id for each in there), is_live=True)
        self._joining = []
        for stream in joiners:
            stream.is_live = stream.position is None or not stream.position.is_replaying
            if not stream.is_live:
                self._replays.add(stream)
        self._outlet.start(joiners)
        self._outlet.announce(expired, Reset())
        self._outlet.announce(joiners, Heartbeat())

    def _beat(self) -> None:
        if self._tail and (now := time.monotonic()) >= self._heartbeat_due:
            self._heartbeat_due, horizon = now + HEARTBEAT_SECONDS, self._horizon
            for some in chunks(self._registry.all(), _STREAMS_A_CHUNK):
                for position in filter(None, (each.position for each in some)):
                    position.advance(horizon)
                self._outlet.announce(some, Heartbeat())
