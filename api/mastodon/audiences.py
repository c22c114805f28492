"""Mastodon's names for the audiences."""

from accounts.audiences import Audience
from accounts.models import User
from api.http.params import Params
from core.errors import invalid

NAMES = {
    Audience.PUBLIC: "public",
    Audience.UNLISTED: "unlisted",
    Audience.FOLLOWERS: "private",
    Audience.MENTIONED: "direct",
}
_BY_NAME = {name: audience for audience, name in NAMES.items()}


def asked(params: Params, field: str = "visibility") -> Audience | None:
    """None if it is absent or blank. Anything unclear is refused, since a guess could widen it."""
    if not params.has(field):
        return None
    names = set(params.texts(field))
    if len(names) != 1 or not names <= _BY_NAME.keys():
        raise invalid(field, f"This must be one of: {', '.join(_BY_NAME)}.")
    return _BY_NAME[names.pop()]


def default_of(user: User) -> Audience:
    """What an app should offer for a new post. A locked account has no public posts."""
    audience = Audience(user.default_audience)
    return Audience.FOLLOWERS if user.protected and audience is Audience.PUBLIC else audience
