"""Who is signed in, by the member's cookie. The admin and the APIs never read it."""

import time
from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from accounts import access, limits
from accounts.auth import browsers
from accounts.cache import ANONYMOUS, Profile, Viewer
from accounts.models import User

_MEMBER = "twite.member"
# The first that matches, as each browser also names those that it came from.
_BROWSERS = {"Edg": "Edge", "OPR": "Opera", "Firefox": "Firefox", "FxiOS": "Firefox"}
_BROWSERS |= {"Chrome": "Chrome", "CriOS": "Chrome", "Safari": "Safari"}
_SYSTEMS = {"Android": "Android", "iPhone": "iPhone", "iPad": "iPad", "Windows": "Windows"}
_SYSTEMS |= {"Macintosh": "macOS", "CrOS": "ChromeOS", "Linux": "Linux"}


@dataclass(frozen=True)
class Member:
    viewer: Viewer
    profile: Profile
    token_id: int  # Of this sign-in.
    loaded_at: float  # A monotonic time from before the viewer was.

    @property
    def id(self) -> int:
        return self.viewer.id

    def spend(self, action: limits.ActionLimit) -> None:
        """Count a post, a follow or an upload, against the same limit as the APIs do."""
        if settings.ACTION_LIMITS:
            limits.enforce(action.of(self.viewer), self.id, action.what)


def identify(request: HttpRequest) -> Member | None:
    """Check the cookie. `pages.frame` does, once for each request."""
    key, now = request.COOKIES.get(settings.MEMBER_COOKIE_NAME), time.monotonic()
    if key and (found := browsers.authenticate(key)):
        viewer, grant = found
        request.META[_MEMBER] = Member(viewer, access.own_profile(viewer.id), grant.token_id, now)
    return member_of(request)


def member_of(request: HttpRequest) -> Member | None:
    return request.META.get(_MEMBER)


def viewer_of(request: HttpRequest) -> Viewer:
    member = member_of(request)
    return member.viewer if member else ANONYMOUS


def begin(request: HttpRequest, response: HttpResponse, user: User) -> HttpResponse:
    """Sign in an account that has just proved who it is."""
    key = browsers.sign_in(user, name=_device(request.headers.get("User-Agent", "")))
    response.set_cookie(
        settings.MEMBER_COOKIE_NAME,
        key,
        max_age=browsers.LIFETIME,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def forget(response: HttpResponse) -> HttpResponse:
    response.delete_cookie(settings.MEMBER_COOKIE_NAME, samesite="Lax")
    return response


def _device(user_agent: str) -> str:
    browser = next((name for mark, name in _BROWSERS.items() if mark in user_agent), "A browser")
    system = next((name for mark, name in _SYSTEMS.items() if mark in user_agent), None)
    return f"{browser} on {system}" if system else browser
