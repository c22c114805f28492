"""Handing the letters that are due to the mail server, however slowly it answers."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.core.mail import get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest, Least, Now
from django.utils import timezone

from accounts.mail import faults, letters
from accounts.mail.faults import Fault
from accounts.models import Letter
from core.outages import is_outage

log = logging.getLogger("twite.mail")

# It is renewed while the server is waited for, and outlasts a failover of Postgres.
LEASE = timedelta(minutes=1)
RENEW_SECONDS = 2.0
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(minutes=5)
# For a letter that the server keeps putting off. An outage has no such end.
GIVE_UP_AFTER = timedelta(days=3)

_stopping = threading.Event()
_on_its_way = threading.Lock()


def due() -> QuerySet[Letter]:
    return Letter.objects.filter(due_at__lte=Now())


def send_all() -> None:
    """Send until nothing is due, the server fails or `stop` is called."""
    server = get_connection()
    try:
        while (letter := _lease_next()) and _deliver(server, letter):
            pass
    finally:
        with suppress(OSError):
            server.close()


def stop() -> None:
    """Wait for a letter that is on its way: cut off now, it might arrive twice."""
    _stopping.set()
    with _on_its_way:
        pass


def _deliver(server: BaseEmailBackend, letter: Letter) -> bool:
    """Returns whether to go on with the next."""
    try:
        with _renewing(letter):
            server.open()
    except (OSError, ValueError) as error:  # smtplib's and ssl's errors, or an unusable password.
        log.warning("Mail is waiting. %s", reason := faults.describe(error))
        _postpone(due() | Letter.objects.filter(id=letter.id), reason)
        return False
    with _on_its_way:
        if _stopping.is_set():
            Letter.objects.filter(id=letter.id).update(due_at=Now())
            return False
        try:
            if message := letters.compose(letter):
                with _renewing(letter):
                    server.send_messages([message])
        except (OSError, ValueError) as error:
            fault = faults.of(error)
            _settle(letter, fault, faults.describe(error))
            return fault is not Fault.SERVER
        _delete_sent(letter)
    return not _stopping.is_set()


def _settle(letter: Letter, fault: Fault, reason: str) -> None:
    """Only this letter waits, so that no one address can hold up the others."""
    stored = Letter.objects.filter(id=letter.id)
    is_old = timezone.now() - letter.created_at > GIVE_UP_AFTER
    if fault is Fault.LETTER or (is_old and fault is not Fault.SERVER):
        log.warning("Dropped a %s letter that cannot be delivered. %s", letter.kind, reason)
        stored.delete()
    else:
        log.warning("A %s letter is waiting. %s", letter.kind, reason)
        _postpone(stored, "" if fault is Fault.TEMPORARY else reason)


def _delete_sent(letter: Letter) -> None:
    """Waits for Postgres as long as the lease lasts, since the letter would otherwise go again."""
    deadline = time.monotonic() + LEASE.total_seconds()
    while True:
        try:
            Letter.objects.filter(id=letter.id).delete()
            return
        except DatabaseError as error:
            if not is_outage(error) or time.monotonic() > deadline:
                raise
            connection.close()
            time.sleep(0.5)


def _lease_next() -> Letter | None:
    with transaction.atomic():
        letter = due().order_by("due_at", "id").select_for_update(skip_locked=True).first()
        if letter:
            _extend_lease(letter)
    return letter


def _extend_lease(letter: Letter) -> None:
    Letter.objects.filter(id=letter.id).update(due_at=Now() + LEASE)


@contextmanager
def _renewing(letter: Letter) -> Iterator[None]:
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(DatabaseError):
                _extend_lease(letter)
            connection.close()

    renewer = threading.Thread(target=renew, name="mail lease", daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()


def _postpone(waiting: QuerySet[Letter], fault: str) -> None:
    """Each waits as long again as it has so far, within bounds."""
    age = Now() - F("created_at")
    wait = Least(Greatest(age, Value(SHORTEST_WAIT)), Value(LONGEST_WAIT))
    waiting.update(due_at=Now() + wait, fault=fault)
