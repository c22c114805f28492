"""A request's trip to the provider: leaving on one, and finding it again by its cookie."""

import functools
import secrets
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.models import User
from core.errors import Code, Problem
from pages import frame, session
from sso import identities, trips
from sso.models import Purpose, Trip

START = "/auth/oidc"
# Names a finished trip to the page that it began on.
PARAMETER = "oidc"


def with_provider(view: frame.Page) -> frame.Page:
    @functools.wraps(view)
    def if_set_up(request: HttpRequest, *args: Any) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Problem(Code.NOT_FOUND, "This site has no identity provider.")
        response = view(request, *args)
        # A web app that opened the consent page in a pop-up must still be able to hear back.
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response

    return if_set_up


def leave(request: HttpRequest, purpose: Purpose, next_path: str, unsent: str = "") -> HttpResponse:
    key = request.COOKIES.get(_cookie_name()) or secrets.token_urlsafe(32)
    token_id = None if purpose == Purpose.SIGN_IN else _token_id(request)
    url = trips.begin(key, purpose, next_path=next_path, token_id=token_id, unsent=unsent)
    if request.method == "POST":  # `form-action` would stop a redirect to another site.
        response = render(
            request, "pages/sso/leaving.html", {"url": url, "name": settings.OIDC_NAME}
        )
    else:
        response = frame.redirect(url)
    response.set_cookie(
        _cookie_name(), key, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax"
    )
    return response


def trip_of(request: HttpRequest, state: str) -> Trip | None:
    if not (settings.OIDC_ISSUER and state):
        return None
    trip = trips.find(state, request.COOKIES.get(_cookie_name(), ""))
    return trip if trip and trip.token_id in (None, _token_id(request)) else None


def proven(request: HttpRequest, purpose: Purpose) -> tuple[Trip, User] | None:
    """The finished trip that the request names, and the account that it vouches for."""
    trip = trip_of(request, request.POST.get(PARAMETER) or request.GET.get(PARAMETER, ""))
    if not (trip and trip.purpose == purpose and (person := trips.person_of(trip))):
        return None
    user = identities.account_of(person)
    return (trip, user) if user else None


def naming(trip: Trip | None, path: str) -> str:
    """The path with this trip in its query, in place of any other."""
    parts = urlsplit(path)
    query = [each for each in parse_qsl(parts.query) if each[0] != PARAMETER]
    query += [(PARAMETER, trip.state)] if trip else []
    return parts._replace(query=urlencode(query)).geturl()


def _token_id(request: HttpRequest) -> int:
    member = session.member_of(request)
    return member.token_id if member else 0


def _cookie_name() -> str:
    return f"{settings.MEMBER_COOKIE_NAME}_oidc"
