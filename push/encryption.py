"""Encrypting and signing a push, as RFC 8291 and 8292 say or as their drafts did.

The libraries are heavy, so import this where it is used.
"""

import base64
import functools
import secrets
import time
from email.utils import parseaddr
from typing import Any

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from joserfc import jwt
from joserfc.jwk import ECKey
from yarl import URL

from push.models import ServerKey, Subscription

_HOUR = 3600
_SIGNATURE_HOURS = 12


def new_key_pair() -> dict[str, Any]:
    key = ECKey.generate_key("P-256")
    return {"private_pem": key.as_pem(private=True).decode(), "public": _point(key.public_key)}


def is_public_key(point: bytes) -> bool:
    try:
        return _point(ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)) == point
    except ValueError:
        return False


def encrypt(message: bytes, to: Subscription, key: ServerKey) -> tuple[bytes, dict[str, str]]:
    """A request's body, and the headers that go with it."""
    encoding = "aes128gcm" if to.is_standard else "aesgcm"
    salt, ephemeral = secrets.token_bytes(16), ec.generate_private_key(ec.SECP256R1())
    body = http_ece.encrypt(
        message,
        salt=salt,
        private_key=ephemeral,
        dh=bytes(to.p256dh),
        auth_secret=bytes(to.auth),
        version=encoding,
    )
    origin = str(URL(to.endpoint).origin())
    signed = _signed_claims(key.private_pem, origin, hour=int(time.time()) // _HOUR)
    public = _base64url(bytes(key.public))
    if to.is_standard:
        headers = {"Authorization": f"vapid t={signed},k={public}"}
    else:
        headers = {
            "Authorization": f"WebPush {signed}",
            "Encryption": f"salt={_base64url(salt)}",
            "Crypto-Key": f"dh={_base64url(_point(ephemeral.public_key()))};p256ecdsa={public}",
        }
    return body, {"Content-Encoding": encoding, **headers}


@functools.lru_cache(maxsize=256)
def _signed_claims(private_pem: str, origin: str, *, hour: int) -> str:
    """One an hour for each push service, which can then cache its check."""
    contact = settings.BASE_URL
    if not contact.startswith("https:"):
        contact = f"mailto:{parseaddr(settings.DEFAULT_FROM_EMAIL)[1]}"
    claims = {"aud": origin, "exp": (hour + _SIGNATURE_HOURS) * _HOUR, "sub": contact}
    return jwt.encode({"alg": "ES256"}, claims, ECKey.import_key(private_pem))


def _point(key: ec.EllipticCurvePublicKey) -> bytes:
    return key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def _base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")
