"""The audiences that an author can choose. `tweets.visibility` decides who is in each."""

from enum import StrEnum

from core import releases


class Audience(StrEnum):
    """From the widest to the narrowest. The values are stored, and are /v1's."""

    PUBLIC = "public"
    UNLISTED = "unlisted"
    FOLLOWERS = "followers"
    MENTIONED = "mentioned"

    def is_wider_than(self, other: "Audience") -> bool:
        order = list(Audience)
        return order.index(self) < order.index(other)


# Those that not everyone may see.
RESTRICTED = (Audience.FOLLOWERS, Audience.MENTIONED)


def require_support(audience: str) -> None:
    """Call this before storing an audience. Release 1 takes every tweet to be public."""
    if audience != Audience.PUBLIC:
        releases.require(2)
