"""What the titles of a graph's columns say about who follows whom."""

import re
from collections.abc import Sequence
from enum import IntEnum


class Role(IntEnum):
    """In a header of two, the column with the lower role is the follower."""

    FOLLOWER = 0
    ACCOUNT = 1  # Either side, so the other title decides: `user,follower` and `user,followee`.
    FOLLOWING = 2  # Those whom an account follows, except in `following,followed`.
    FOLLOWEE = 3


_ACCOUNT = (
    "(?:user|account|node|member|person|profile|twitter|screen|name|handle|login|u?id|pk"
    "|author|creator|influencer|publisher)s?"
)
_WORDS = {
    Role.FOLLOWER: "followers?|(?:is)?followedby|fans?|subscribers?|readers?|source|src|from",
    Role.ACCOUNT: _ACCOUNT,
    Role.FOLLOWING: "(?:is)?followings?|follows|friends?",
    Role.FOLLOWEE: "followees?|(?:is|being)?followed|leaders?|subscribedto|target|dst|dest"
    "|destination|to",
}
_TITLES = {
    role: re.compile(f"(?:{_ACCOUNT}){{0,3}}(?:{words})(?:{_ACCOUNT}){{0,3}}(?:str)?")
    for role, words in _WORDS.items()
}


class Ambiguous(Exception):
    pass


def role_of(title: str) -> Role | None:
    plain = re.sub(r"[\W_]", "", title.lower())
    return next((role for role, pattern in _TITLES.items() if pattern.fullmatch(plain)), None)


def speaks_of_following(title: str) -> bool:
    return role_of(title) is not None and "follow" in title.lower()


def are_titles(cells: Sequence[str]) -> bool:
    """Titles can be usernames too, so only the usual ones count."""
    return sum(role_of(cell) is not None for cell in cells) > 1


def has_one(cells: Sequence[str]) -> bool:
    """As in `blogger,follower`."""
    is_words = len(cells) > 1 and not any(map(str.isdigit, cells))
    return is_words and any(map(speaks_of_following, cells))


def columns(titles: Sequence[str]) -> tuple[int, int]:
    """The positions of the follower and the followee."""
    roles = {at: role_of(title) for at, title in enumerate(titles) if title}
    if len(roles) == 2:
        if set(roles.values()) <= {None, Role.ACCOUNT}:
            if any("follow" in title.lower() for title in titles):
                raise Ambiguous
            return min(roles), max(roles)  # They name no direction, so the usual order holds.
        known = {at: Role.ACCOUNT if role is None else role for at, role in roles.items()}
    else:
        known = _among_many(titles, roles)
    if len(known) != 2 or len(set(known.values())) != 2:
        raise Ambiguous
    follower, followee = sorted(known, key=known.__getitem__)
    return follower, followee


def _among_many(titles: Sequence[str], roles: dict[int, Role | None]) -> dict[int, Role]:
    known = {at: role for at, role in roles.items() if role is not None}
    directed: dict[int, Role] = {at: role for at, role in known.items() if role != Role.ACCOUNT}
    # Beside `follower` and `followee`, a `source` is something else.
    plain = {at: role for at, role in directed.items() if speaks_of_following(titles[at])}
    # A bare `id` numbers the rows.
    others = {at: role for at, role in known.items() if titles[at].lower() not in ("id", "pk")}
    return next(
        (found for found in (plain, directed) if len(found) > 1), others if directed else {}
    )
