"""Exact facts about a tweet that a query can ask for. No label can be mistaken for a word."""

from core.text.words import fold

MEDIA = "has:media"


def hashtag(tag: str) -> str:
    return f"#{fold(tag)}"


def cashtag(symbol: str) -> str:
    return f"${symbol.lower()}"


def handle(username: str) -> str:
    """The name as it was written, whether or not an account has it."""
    return f"@{username.lower()}"


# These go by id, so they follow an account through a change of name.


def mentioning(user_id: int) -> str:
    return f"mentions:{user_id}"


def by(user_id: int) -> str:
    return f"from:{user_id}"


def answering(user_id: int) -> str:
    return f"to:{user_id}"
