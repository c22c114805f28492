"""The token that a push must carry is stored encrypted, so the database alone yields none."""

import base64
import logging
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

log = logging.getLogger(__name__)


def seal(token: str) -> str:
    return _cipher().encrypt(token.encode()).decode()


def unseal(sealed: str) -> str:
    """Empty if it was sealed under another secret key: many apps can do without it."""
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        log.warning("A push has no token: TWITE_SECRET_KEY is not what it was at subscription.")
        return ""


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("push.sealing", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
