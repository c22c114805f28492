"""Secrets and signatures, as the Standard Webhooks specification has them."""

import hmac
import secrets
import time
from base64 import b64decode, b64encode

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + b64encode(secrets.token_bytes(32)).decode()


def headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    now = int(time.time())
    signed = f"{message_id}.{now}.".encode() + body
    signature = hmac.digest(b64decode(secret.removeprefix(_PREFIX)), signed, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
