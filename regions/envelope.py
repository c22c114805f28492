"""The two headers that regions exchange with a request that is passed on.

X-Twite-Region: SIGNED ENVELOPE       who sent it, as the second region saw them
X-Twite-Commit: LSN SECONDS           when the second region will show what it did
"""

import time
from typing import NamedTuple

from django.core import signing

from core.errors import Code, Problem, unavailable

HEADER = "X-Twite-Region"
META_KEY = "HTTP_X_TWITE_REGION"
COMMIT_HEADER = "X-Twite-Commit"


class Envelope(NamedTuple):
    region: str
    address: str
    scheme: str
    host: str
    may_write: bool
    # In Unix seconds. One that a cut link held up could undo what its sender has done since.
    expires: float


def seal(envelope: Envelope) -> str:
    return signing.Signer(salt=__name__).sign_object(envelope)


def unseal(sealed: str) -> Envelope:
    try:
        envelope = Envelope(*signing.Signer(salt=__name__).unsign_object(sealed))
    except signing.BadSignature:
        detail = f"{HEADER} is not signed with this region's TWITE_SECRET_KEY."
        raise Problem(Code.MALFORMED_REQUEST, detail) from None
    if envelope.expires < time.time():
        raise unavailable("This took too long to come from your region. Send it again.")
    return envelope
