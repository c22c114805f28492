"""What the pages that take a password show of the identity provider."""

from typing import Any

from django import template
from django.conf import settings
from django.http import HttpRequest

from accounts.auth import signin, totp
from pages.sso import browser
from sso.models import Purpose

register = template.Library()


@register.simple_tag
def provider_name() -> str:
    return settings.OIDC_NAME if settings.OIDC_ISSUER else ""


@register.simple_tag
def vouched_for(request: HttpRequest) -> dict[str, Any] | None:
    """Whom the provider has just signed in, with a ticket if they still owe a two-factor code."""
    if not (proven := browser.proven(request, Purpose.SIGN_IN)):
        return None
    trip, user = proven
    ticket = signin.ticket_for(user) if totp.is_enabled(user.id) else None
    return {"state": trip.state, "username": user.username, "ticket": ticket}


@register.simple_tag
def this_page(request: HttpRequest) -> str:
    return browser.naming(None, request.get_full_path())
