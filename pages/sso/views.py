"""Going to the provider, coming back, and choosing a name on the first visit."""

import logging
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from accounts.auth import signin, totp
from accounts.models import State, User
from core import once
from core.errors import Code, Problem
from core.ratelimit import addresses
from pages import frame, session, unsent
from pages import signin as sign_in_page
from pages.joining import Application
from pages.session import Member
from pages.sso import browser
from sso import identities, trips
from sso.models import Purpose, Trip
from sso.provider import Person

log = logging.getLogger("twite.oidc")

# These take the proof themselves, and leave no sign-in in the browser.
_SESSIONLESS = ("/oauth/authorize", "/notices")


@once.exempt
@frame.form_page
@browser.with_provider
def start(request: HttpRequest) -> HttpResponse:
    kept = unsent.pack(unsent.unpack(request.POST.get("unsent", "")))
    return browser.leave(request, Purpose.SIGN_IN, frame.next_path(request, "/home"), kept)


@frame.member_page
@browser.with_provider
def confirm(request: HttpRequest, member: Member) -> HttpResponse:
    return browser.leave(request, Purpose.CONFIRM, frame.next_path(request, "/settings"))


@frame.page
@browser.with_provider
def callback(request: HttpRequest) -> HttpResponse:
    trip = browser.trip_of(request, request.GET.get("state", ""))
    if trip is None:
        return frame.refusal(request, trips.expired(), again=frame.SIGN_IN)
    try:
        person = trips.come_back(trip, _code(request))
        if trip.purpose == Purpose.SIGN_IN:
            return _sign_in(request, trip, identities.account_of(person))
        member = session.member_of(request)
        assert member, "`trip_of` has checked"
        return (_link if trip.purpose == Purpose.LINK else _confirmed)(member, trip, person)
    except Problem as problem:
        return frame.refusal(request, problem, again=_first_page(trip))


@frame.form_page
@browser.with_provider
def join(request: HttpRequest) -> HttpResponse:
    trip = browser.trip_of(request, request.GET.get(browser.PARAMETER, ""))
    if not (trip and trip.purpose == Purpose.SIGN_IN and (person := trips.person_of(trip))):
        return frame.refusal(request, trips.expired(), again=frame.SIGN_IN)
    if user := identities.account_of(person):
        return _sign_in(request, trip, user)
    form = Application.of(request, initial={"username": identities.suggested_name(person)})
    if form.is_valid():
        with form.attempt():
            user = identities.join(person, address=addresses.of(request.META), **form.cleaned_data)
            if trip.next_path == "/home":
                trip.next_path = "/welcome"
            return _sign_in(request, trip, user)
    return form.page(
        request,
        "pages/sso/join.html",
        name=settings.OIDC_NAME,
        person=person,
        mode=settings.SIGNUP,
        has_taken_address=identities.has_taken_address(person),
    )


def _code(request: HttpRequest) -> str:
    if code := request.GET.get("code"):
        return code
    error = request.GET.get("error", "")[:100]
    if error != "access_denied":
        description = request.GET.get("error_description", "")[:300]
        log.warning("The OpenID provider refused a sign-in: %r, %r", error, description)
    raise Problem(Code.INVALID_CREDENTIALS, f"{settings.OIDC_NAME} did not sign you in.")


def _sign_in(request: HttpRequest, trip: Trip, user: User | None) -> HttpResponse:
    if user is None:
        return frame.redirect(browser.naming(trip, f"{browser.START}/join"))
    if user.state == State.PENDING:
        return frame.redirect(_first_page(trip), "A moderator has yet to approve your account.")
    if _is_sessionless(trip) or totp.is_enabled(user.id) or not user.is_active:
        return frame.redirect(browser.naming(trip, _first_page(trip)))
    trips.end(trip)
    user = signin.sign_in_vouched(user, addresses.of(request.META))
    return sign_in_page.let_in(request, user, trip.next_path, trip.unsent)


def _link(member: Member, trip: Trip, person: Person) -> HttpResponse:
    identities.link(member.id, person)
    trips.end(trip)
    return frame.redirect(trip.next_path, f"You can now sign in through {settings.OIDC_NAME}.")


def _confirmed(member: Member, trip: Trip, person: Person) -> HttpResponse:
    user = identities.account_of(person)
    if not (user and user.id == member.id):
        raise Problem(Code.NOT_OWNER, f"{person.label} is not linked to this account.")
    return frame.redirect(browser.naming(trip, trip.next_path))


def _is_sessionless(trip: Trip) -> bool:
    return urlsplit(trip.next_path).path in _SESSIONLESS


def _first_page(trip: Trip) -> str:
    if trip.purpose != Purpose.SIGN_IN or _is_sessionless(trip):
        return trip.next_path
    return f"{frame.SIGN_IN}?{urlencode({'next': trip.next_path})}"
