"""Checks of the mail server, and of the letters that wait for it."""

from collections.abc import Iterator

from django.conf import settings
from django.core.mail import get_connection

from accounts.mail import faults
from twitter.doctor.findings import Finding

TIMEOUT_SECONDS = 15
REMEDY = "Mend TWITE_SMTP_URL, TWITE_MAIL_FROM or the server. The letters are kept, and then go."


def server() -> Iterator[Finding]:
    """Connects and signs in. Only a real letter shows whether the server would relay it."""
    if settings.EMAIL_HOST:
        with get_connection(timeout=TIMEOUT_SECONDS):
            pass
        yield Finding("ok", f"The mail server {settings.EMAIL_HOST} answers")


def letters() -> Iterator[Finding]:
    if stuck := faults.stuck():
        yield Finding("FAIL", f"Letters that cannot go: {stuck.letters:,}. {stuck.reason}", REMEDY)
