"""Sending mail.

A letter is stored with the write that calls for it, and waits in a table of its own. As an outbox
job, it would hold back polling all through an SMTP outage, and then be parked.
"""

import logging
import smtplib
import time
from collections.abc import Sequence
from datetime import timedelta

from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Greatest, Least, Now
from django.utils import timezone

import outbox
from accounts.events import MailDue
from accounts.mail import letters
from accounts.models import Letter, User
from outbox.models import Job

log = logging.getLogger("twite.mail")

RUN_SECONDS = 2
LEASE = timedelta(minutes=2)
SHORTEST_WAIT = timedelta(seconds=5)
LONGEST_WAIT = timedelta(minutes=5)
# For a letter that the server keeps putting off. An outage has no such end.
GIVE_UP_AFTER = timedelta(days=3)


def queue(kind: Letter.Kind, address: str, user: User | None = None, **details: str) -> None:
    if address:  # Imported accounts have none.
        Letter.objects.create(kind=kind, address=address, user=user, details=details)


def call_for_worker() -> None:
    """One job at a time, so that a slow mail server never ties up every worker."""
    jobs = Job.objects.filter(parked_at=None, event__type=MailDue.__name__)
    if _due().exists() and not jobs.exists():
        with transaction.atomic():
            outbox.emit(MailDue())


def send_due(event: MailDue) -> None:
    """Send for a few seconds. The relay calls again for what is left."""
    deadline = time.monotonic() + RUN_SECONDS
    letter = None
    try:
        with get_connection() as server:
            while letter := _lease_next():
                _send(server, letter)
                if time.monotonic() > deadline:
                    break
    except OSError as error:  # Which smtplib's and ssl's errors all are.
        log.warning("The mail server is unavailable, so mail is waiting: %r", error)
        _postpone(_due() | Letter.objects.filter(id=letter.id if letter else 0))


def _send(server: BaseEmailBackend, letter: Letter) -> None:
    stored = Letter.objects.filter(id=letter.id)
    try:
        if message := letters.compose(letter):
            server.send_messages([message])
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError) as error:
        if _is_temporary(error) and timezone.now() - letter.created_at < GIVE_UP_AFTER:
            _postpone(stored)
            return
        log.warning("Dropped a %s letter that cannot be delivered: %r", letter.kind, error)
    stored.delete()


def _is_temporary(error: Exception) -> bool:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code < 500 for code, _ in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code < 500


def _due() -> QuerySet[Letter]:
    return Letter.objects.filter(due_at__lte=Now())


def _lease_next() -> Letter | None:
    with transaction.atomic():
        letter = _due().order_by("due_at", "id").select_for_update(skip_locked=True).first()
        if letter:
            Letter.objects.filter(id=letter.id).update(due_at=Now() + LEASE)
    return letter


def _postpone(waiting: QuerySet[Letter]) -> None:
    """Each waits as long again as it has so far, within bounds."""
    age = Now() - F("created_at")
    waiting.update(due_at=Now() + Least(Greatest(age, Value(SHORTEST_WAIT)), Value(LONGEST_WAIT)))


class LogBackend(BaseEmailBackend):
    """Where mail goes when no SMTP server is set."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            log.info("Mail to %s: %s\n%s", ", ".join(message.to), message.subject, message.body)
        return len(email_messages)
