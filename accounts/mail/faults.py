"""Whose fault it is that a letter did not go, and what the operator is shown of it."""

import re
import smtplib
from enum import Enum, auto
from typing import NamedTuple

from accounts.models import Letter

LONGEST_REASON = 300

# We must sign in or use TLS (RFC 4954), or the server takes no mail at all.
_ABOUT_US = {421, 432, 454, 521, 530, 534, 535, 538}
# It does not follow our side of the dialogue.
_PROTOCOL_ERRORS = {500, 502, 503, 504}
# Servers give the same 550 to 554 for a bad address and for a sender whom they will not serve.
# The enhanced status (RFC 3463) or the words tell which.
_PERHAPS_ABOUT_US = re.compile(
    r"\b5\.(7\.\d+|1\.[78]|4\.5)\b|relay(ing| access| not| denied)|to relay|authenticat|sender"
    r"|not verified",
    re.IGNORECASE,
)
_ABOUT_THE_ADDRESS = re.compile(r"\b5\.(1\.([1-6]|10)|2\.[12])\b")


class Fault(Enum):
    SERVER = auto()  # No letter can go until the server, or our settings for it, are mended.
    POLICY = auto()  # Probably the operator's too, but it may hold for this recipient alone.
    TEMPORARY = auto()
    LETTER = auto()  # It can never be delivered.


class Stuck(NamedTuple):
    letters: int
    reason: str


def of(error: OSError | ValueError) -> Fault:
    """For an error in sending one letter over an open connection."""
    if not isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError):
        return Fault.SERVER if isinstance(error, OSError) else Fault.LETTER
    code, text = _reply(error)
    if code in _ABOUT_US:
        return Fault.SERVER
    if code < 500:
        return Fault.TEMPORARY
    may_be_ours = code in _PROTOCOL_ERRORS or _PERHAPS_ABOUT_US.search(text)
    return Fault.POLICY if may_be_ours and not _ABOUT_THE_ADDRESS.search(text) else Fault.LETTER


def describe(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException):
        code, text = _reply(error)
        reason = f"The mail server answered: {code} {text}"
    else:
        reason = f"Cannot use the mail server: {error}"
    return "".join(c if c.isprintable() else " " for c in reason[:LONGEST_REASON])


def stuck() -> Stuck | None:
    """The letters that wait for the operator, and the latest reason."""
    waiting = Letter.objects.exclude(fault="")
    reason = waiting.order_by("due_at").values_list("fault", flat=True).last()
    return Stuck(waiting.count(), reason) if reason else None


def _reply(error: smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException) -> tuple[int, str]:
    text: bytes | str
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        ((code, text),) = error.recipients.values()
    else:
        code, text = error.smtp_code, error.smtp_error
    return code, text.decode(errors="replace") if isinstance(text, bytes) else text
