"""OAuth apps. Anyone may register one, as a phone app does with each new server."""

import re
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from accounts import limits
from accounts.auth import keys
from accounts.models import App
from accounts.oauth import redirects
from core.errors import invalid

UNUSED_FOR = timedelta(days=30)
MAX_NAME = 100
MAX_REDIRECTS = 20

_CLIENT_ID = re.compile(r"[0-9A-Za-z_-]{43}")
# An expired app is purged this much later, so that no request is still using it.
_GRACE = timedelta(hours=1)
_BATCH = 1000


def register(
    *, name: str, redirect_uris: Sequence[str], scopes: Sequence[str], website: str, address: str
) -> tuple[App, str]:
    """The app, and its secret, which cannot be looked up later. `address` is the client's IP."""
    name = " ".join(name.split())
    if not 1 <= len(name) <= MAX_NAME:
        raise invalid("client_name", f"Give a name of 1 to {MAX_NAME} characters.")
    if not 1 <= len(redirect_uris) <= MAX_REDIRECTS:
        raise invalid("redirect_uris", f"Give 1 to {MAX_REDIRECTS} URIs.")
    for uri in redirect_uris:
        if fault := redirects.fault(uri):
            raise invalid("redirect_uris", f"{uri[:80]!a} will not do.", fault)
    if website and (len(website) > redirects.MAX_LENGTH or not redirects.web_host(website)):
        reason = f"Give an http or https address of at most {redirects.MAX_LENGTH:,} characters."
        raise invalid("website", reason)
    limits.APPS.spend(address)
    secret = secrets.token_urlsafe(32)
    app = App.objects.create(
        name=name,
        website=website,
        client_id=secrets.token_urlsafe(32),
        secret_digest=keys.digest(secret),
        redirect_uris=list(dict.fromkeys(redirect_uris)),
        scopes=list(scopes),
        expires_at=timezone.now() + UNUSED_FOR,
    )
    return app, secret


def find(client_id: str) -> App | None:
    if not _CLIENT_ID.fullmatch(client_id):
        return None
    living = App.objects.filter(Q(expires_at=None) | Q(expires_at__gt=Now()))
    return living.filter(client_id=client_id).first()


def purge_unused() -> None:
    expired = App.objects.filter(expires_at__lte=Now() - _GRACE)
    expired.filter(id__in=expired.values("id")[:_BATCH]).delete()
