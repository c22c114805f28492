"""Sending mail.

A letter is stored with the write that calls for it, and waits in a table of its own. As an outbox
job, it would hold back polling all through an SMTP outage, and then be parked.

A mail server may take ten minutes to accept a letter, which no job may. So the job only starts a
thread in its worker, and the worker goes on to other jobs.
"""

import logging
import threading
from collections.abc import Sequence

from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.db import connection, transaction

import outbox
from accounts.events import MailDue
from accounts.mail import delivery
from accounts.models import Letter, User
from core import sql
from core.outages import is_outage
from outbox.models import Job

log = logging.getLogger("twite.mail")

# How long the job waits for the thread. A quick server's letters have then gone when it ends.
JOB_SECONDS = 0.5

_ANY_DUE = sql.Prepared("SELECT FROM accounts_letter WHERE due_at <= now() ORDER BY due_at LIMIT 1")

_sender: threading.Thread | None = None


def queue(kind: Letter.Kind, address: str, user: User | None = None, **details: str) -> None:
    if address:  # Imported accounts have none.
        Letter.objects.create(kind=kind, address=address, user=user, details=details)


def call_for_worker() -> None:
    if not sql.rows(_ANY_DUE):
        return
    if not Job.objects.filter(parked_at=None, event__type=MailDue.__name__).exists():
        with transaction.atomic():
            outbox.emit(MailDue())


def send_due(event: MailDue) -> None:
    """Start this process's sender, unless it is running."""
    global _sender
    if _sender is None or not _sender.is_alive():
        _sender = threading.Thread(target=_send, name="mail", daemon=True)
        _sender.start()
        _sender.join(JOB_SECONDS)


def wait() -> None:
    if _sender:
        _sender.join()


def _send() -> None:
    try:
        delivery.send_all()
    except Exception as error:
        # The letter in hand comes back when its lease ends.
        log.error("Sending mail failed: %r", error, exc_info=not is_outage(error))
    finally:
        connection.close()


class LogBackend(BaseEmailBackend):
    """Where mail goes when no SMTP server is set."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            log.info("Mail to %s: %s\n%s", ", ".join(message.to), message.subject, message.body)
        return len(email_messages)
