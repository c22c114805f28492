"""Remembering a trip to the provider, for the one browser that began it."""

import secrets
from datetime import timedelta

import msgspec
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from accounts.auth import keys
from core.errors import Code, Problem
from sso import provider
from sso.models import Purpose, Trip
from sso.provider import Person

AT_THE_PROVIDER = timedelta(minutes=30)
ONCE_BACK = timedelta(minutes=10)
_PURGED_A_BATCH = 1000


def begin(
    browser: str, purpose: Purpose, *, next_path: str, token_id: int | None, unsent: str = ""
) -> str:
    """Returns the provider's URL. `browser` is the value of a cookie."""
    now = timezone.now()
    trip = Trip(
        **{name: secrets.token_urlsafe(32) for name in ("state", "nonce", "verifier")},
        browser=keys.digest(browser),
        purpose=purpose,
        token_id=token_id,
        next_path=next_path,
        unsent=unsent,
        started_at=now,
        expires_at=now + AT_THE_PROVIDER,
    )
    url = provider.authorization_url(trip)
    purge_expired()  # Anyone can begin trips, and faster than the chore alone deletes them.
    trip.save(force_insert=True)
    return url


def find(state: str, browser: str) -> Trip | None:
    if not (state.isascii() and state.isprintable()):
        return None
    return _live().filter(state=state, browser=keys.digest(browser)).first()


def come_back(trip: Trip, code: str) -> Person:
    """A code works once, so a reload gets the answer that was stored."""
    if person := person_of(trip):
        return person
    person = provider.redeem(trip, code)
    trip.person = msgspec.to_builtins(person)
    _live().filter(state=trip.state).update(person=trip.person, expires_at=Now() + ONCE_BACK)
    return person


def person_of(trip: Trip) -> Person | None:
    return msgspec.convert(trip.person, Person | None)


def end(trip: Trip) -> None:
    """Refuses if another request has, so that one trip signs in once."""
    deleted, _ = _live().filter(state=trip.state).delete()
    if not deleted:
        raise expired()


def expired() -> Problem:
    detail = "This sign-in has been used, took too long, or began in another browser. Start again."
    return Problem(Code.INVALID_CREDENTIALS, detail)


def purge_expired() -> None:
    old = Trip.objects.filter(expires_at__lte=Now())[:_PURGED_A_BATCH]
    Trip.objects.filter(state__in=old.values("state")).delete()


def _live() -> QuerySet[Trip]:
    return Trip.objects.filter(expires_at__gt=Now())
