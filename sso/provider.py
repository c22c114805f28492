"""Talking to the provider, through Authlib: the code flow, with PKCE and a nonce."""

import functools
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec
from django.conf import settings

from core.errors import Code, Problem
from sso.models import Purpose, Trip

log = logging.getLogger("twite.oidc")

CALLBACK = "/auth/oidc/callback"
TIMEOUT_SECONDS = 5
CLOCK_SKEW_SECONDS = 60


class Person(msgspec.Struct, frozen=True):
    """Who the provider says has signed in."""

    subject: str
    label: str
    username: str
    # Empty unless the provider has verified it.
    email: str


def metadata() -> Mapping[str, Any]:
    """The discovery document. A process keeps it once it has it."""
    found: Mapping[str, Any] = _client().load_server_metadata()
    return found


def authorization_url(trip: Trip) -> str:
    options = {"prompt": "login", "max_age": "0"} if trip.purpose == Purpose.CONFIRM else {}
    with _asking():
        made = _client().create_authorization_url(
            _redirect_uri(),
            state=trip.state,
            nonce=trip.nonce,
            code_verifier=trip.verifier,
            **options,
        )
    return str(made["url"])


def redeem(trip: Trip, code: str) -> Person:
    """Exchange the code, and check the ID token's signature, issuer, audience, time and nonce."""
    with _asking():
        client = _client(_auth_method())
        token = client.fetch_access_token(_redirect_uri(), code=code, code_verifier=trip.verifier)
        claims = token["userinfo"] = client.parse_id_token(token, trip.nonce)
        if not (claims and claims["sub"]):
            raise ValueError("It sent no ID token that names a subject.")
        has_profile = "email" in claims or "userinfo_endpoint" not in metadata()
        profile = claims if has_profile else client.userinfo(token=token)
    if trip.purpose == Purpose.CONFIRM and not _is_fresh(claims, trip):
        detail = f"{settings.OIDC_NAME} did not ask you to sign in again. Sign out there first."
        raise Problem(Code.INVALID_CREDENTIALS, detail)
    email, username = (str(profile.get(name) or "") for name in ("email", "preferred_username"))
    return Person(
        subject=str(claims["sub"]),
        label=email or username or str(claims["sub"]),
        username=username or email,
        email=email if profile.get("email_verified") is True else "",
    )


def _is_fresh(claims: Mapping[str, Any], trip: Trip) -> bool:
    """`prompt=login` can be taken out of a URL, so go by `auth_time` if the provider has it."""
    if "auth_time" not in claims:
        return "auth_time" not in metadata().get("claims_supported", ())
    return bool(claims["auth_time"] >= trip.started_at.timestamp() - CLOCK_SKEW_SECONDS)


def _auth_method() -> str:
    if not settings.OIDC_CLIENT_SECRET:
        return "none"
    offered = metadata().get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
    return "client_secret_basic" if "client_secret_basic" in offered else "client_secret_post"


def _redirect_uri() -> str:
    return settings.BASE_URL + CALLBACK


def _client(auth_method: str = "client_secret_basic") -> Any:
    return _registered(
        settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET, auth_method
    )


@functools.cache
def _registered(issuer: str, client_id: str, secret: str, auth_method: str) -> Any:
    from authlib.integrations.django_client import (
        OAuth,
    )  # Heavy, and most sites have no use for it.

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "token_endpoint_auth_method": auth_method,
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _asking() -> Iterator[None]:
    """The cause goes to the operator's log: a member can do nothing with it."""
    from authlib.common.errors import AuthlibBaseError

    try:
        yield
    except OSError as error:  # Those of `requests` too.
        log.warning("The OpenID provider cannot be reached: %s", error)
        detail = f"{settings.OIDC_NAME} does not answer. Try again shortly."
        raise Problem(Code.UNAVAILABLE, detail, retry_after=5) from None
    except (AuthlibBaseError, ValueError) as error:
        log.warning("A sign-in through the OpenID provider failed: %s", error)
        detail = (
            f"The sign-in through {settings.OIDC_NAME} could not be verified. Try again. "
            "If it keeps failing, this site's log tells its operator why."
        )
        raise Problem(Code.INVALID_CREDENTIALS, detail) from None
