"""A thread in a worker that sends the deliveries which are due, many at once.

It starts when there is work and ends when there is none. Each receiver and each host has only a
share of its requests, so one that is dead delays no other.
"""

import logging
import threading
import time
from collections import Counter
from concurrent.futures import Future
from contextlib import closing
from typing import TYPE_CHECKING

from django.db import connection, transaction

from core.outages import is_outage
from core.outbound.messages import Outcome
from outbox.deliveries import waiting
from outbox.deliveries.kinds import Kind
from outbox.deliveries.waiting import DeliveriesDue
from outbox.models import Delivery

if TYPE_CHECKING:
    from core.outbound.client import Client

log = logging.getLogger("twite.deliveries")

MAX_OPEN = 400
# One push service has many receivers.
MAX_OPEN_TO_A_HOST = 100
BATCH = 50
# It stays for so long after its last work, with its connections.
IDLE_SECONDS = 15.0
# What a worker that is stopping allows for open requests. The rest are sent again.
STOP_SECONDS = 2.0


class Sender:
    def __init__(self, *kinds: Kind) -> None:
        self._kinds = {kind.name: kind for kind in kinds}
        self._open: dict[Future[Outcome], Delivery] = {}
        self._woken = threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None
        self._stop_at: float | None = None

    def wake(self, event: DeliveriesDue) -> None:
        with self._starting:
            self._woken.set()
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._run, name="deliveries", daemon=True)
                self._thread.start()

    def stop(self, seconds: float = STOP_SECONDS) -> None:
        """Go on until nothing is due or open, but for no more than so many seconds."""
        if thread := self._thread:
            self._stop_at = time.monotonic() + seconds
            self._woken.set()
            thread.join()
            self._stop_at = None

    def _run(self) -> None:
        from core.outbound.client import Client

        # If this thread is woken just as it ends, `call_for_worker` makes up for it.
        try:
            with closing(Client()) as client:
                try:
                    self._send_until_idle(client)
                finally:
                    self._abandon_open()
        except Exception as error:
            log.error("Sending deliveries failed: %r", error, exc_info=not is_outage(error))
        finally:
            connection.close()

    def _send_until_idle(self, client: "Client") -> None:
        while self._stop_at is None or time.monotonic() < self._stop_at:
            self._woken.clear()
            for future in [each for each in self._open if each.done()]:
                self._settle(self._open.pop(future), future)
            if self._start_batch(client):
                continue
            if self._open:
                self._woken.wait(None if self._stop_at is None else 0.05)
            elif self._stop_at is not None or not self._woken.wait(IDLE_SECONDS):
                return

    def _abandon_open(self) -> None:
        abandoned, self._open = self._open, {}
        for future in abandoned:
            future.cancel()
        waiting.give_back([each.id for each in abandoned.values()])

    def _start_batch(self, client: "Client") -> bool:
        leased = waiting.lease(chosen) if (chosen := self._choose()) else []
        for delivery in leased:
            try:
                post = self._kinds[delivery.kind].build(delivery)
            except Exception as error:
                self._note_fault(delivery, error)
                continue
            if post is None:
                delivery.delete()
            else:
                future = client.send(post)
                self._open[future] = delivery
                future.add_done_callback(lambda _: self._woken.set())
        return bool(leased)

    def _choose(self) -> list[int]:
        """The oldest due deliveries whose receiver and host have room."""
        receivers = Counter((each.kind, each.receiver_id) for each in self._open.values())
        hosts = Counter(each.host for each in self._open.values())
        busy: dict[str, list[int]] = {name: [] for name in self._kinds}
        for (kind, receiver_id), count in receivers.items():
            if count >= self._kinds[kind].at_once:
                busy[kind].append(receiver_id)
        due = waiting.due(busy, [host for host in hosts if hosts[host] >= MAX_OPEN_TO_A_HOST])
        batch, chosen = due[: min(BATCH, MAX_OPEN - len(self._open))], []
        for id_, kind, receiver_id, host in batch.values_list("id", "kind", "receiver_id", "host"):
            has_room = receivers[kind, receiver_id] < self._kinds[kind].at_once
            if has_room and hosts[host] < MAX_OPEN_TO_A_HOST:
                receivers[kind, receiver_id] += 1
                hosts[host] += 1
                chosen.append(id_)
        return chosen

    def _settle(self, delivery: Delivery, sent: Future[Outcome]) -> None:
        try:
            outcome = sent.result()
            if not outcome.is_success:
                cause = outcome.error or f"It answered {outcome.status}."
                log.warning("A %s to %s failed. %s", delivery.kind, delivery.host, cause)
            with transaction.atomic():
                if self._kinds[delivery.kind].settle(delivery, outcome):
                    Delivery.objects.filter(id=delivery.id).delete()
                else:
                    waiting.postpone(delivery, outcome)
        except Exception as error:
            self._note_fault(delivery, error)

    def _note_fault(self, delivery: Delivery, error: Exception) -> None:
        """A fault of ours in one delivery must not hold up the others."""
        if is_outage(error):
            raise error
        log.error("Delivery %s (%s) failed", delivery.id, delivery.kind, exc_info=error)
        waiting.postpone(delivery, None)
