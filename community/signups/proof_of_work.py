"""A puzzle that makes each sign-up cost some computing, in ALTCHA's format, version 2.

The client tries counters until PBKDF2 gives a key with a stated prefix. Setting a puzzle takes one
try, and checking an answer none.
"""

import secrets
import time
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac

from core.errors import Problem, invalid

ITERATIONS = 5_000
TRIES = range(500, 1_500)
LASTS_SECONDS = 3600
MAX_PROOF = 2000


def challenge() -> dict[str, Any]:
    import altcha  # Most sites never turn this on.

    made = altcha.create_challenge(
        "PBKDF2/SHA-256",
        ITERATIONS,
        counter=secrets.choice(TRIES),
        expires_at=int(time.time()) + LASTS_SECONDS,
        hmac_secret=_secret("challenge"),
        hmac_key_secret=_secret("key"),
    )
    return made.to_dict()


def verify(proof: str | None) -> str:
    """Returns the puzzle's nonce, which the caller must accept only once."""
    import altcha

    if not proof:
        page = f"{settings.BASE_URL}/auth/sign_up"
        raise refusal(f"This server checks sign-ups for spam. Open {page}, with JavaScript on.")
    result = altcha.verify_solution(proof, _secret("challenge"), hmac_key_secret=_secret("key"))
    if not result.verified:
        raise refusal(f"The spam check has {'expired' if result.expired else 'failed'}. Try again.")
    return altcha.Payload.from_base64(proof).challenge.parameters.nonce


def refusal(reason: str) -> Problem:
    return invalid("proof", reason)


def _secret(purpose: str) -> bytes:
    return salted_hmac("community.proof_of_work", purpose, algorithm="sha256").digest()
