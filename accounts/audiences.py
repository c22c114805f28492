"""Whom an author can let see or quote a tweet. `tweets.visibility` decides who is in each group."""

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


class QuotePolicy(StrEnum):
    """Who may quote a tweet, besides its author. The values are stored, and are both APIs'."""

    PUBLIC = "public"
    FOLLOWERS = "followers"
    NOBODY = "nobody"


def require_support(*choices: str) -> None:
    """Call this before storing audiences or quote policies. Release 1 takes all to be public."""
    if any(choice != "public" for choice in choices):
        releases.require(2)
