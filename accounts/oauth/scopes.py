"""OAuth scopes. The names and their nesting are Mastodon's."""

from collections.abc import Collection, Iterable

from core.errors import invalid

# In the words of the consent page.
MEANINGS = {
    "read": "Read all that you can see, including your notifications and bookmarks",
    "write": "Post, like, follow, block and edit your profile as you",
    "follow": "See and change whom you follow, block and mute",
    "profile": "See your profile",
    "read:accounts": "See profiles",
    "read:blocks": "See whom you block",
    "read:bookmarks": "See your bookmarks",
    "read:favourites": "See what you and others like",
    "read:filters": "See your filters",
    "read:follows": "See your follows and follow requests",
    "read:lists": "See your lists and their timelines",
    "read:mutes": "See whom you mute",
    "read:notifications": "Read your notifications",
    "read:search": "Search as you",
    "read:statuses": "Read your timelines and all tweets that you can see",
    "write:accounts": "Edit your profile",
    "write:blocks": "Block and unblock",
    "write:bookmarks": "Add and remove bookmarks",
    "write:favourites": "Like tweets, and take likes back",
    "write:filters": "Make and change your filters",
    "write:follows": "Follow, unfollow and answer follow requests",
    "write:lists": "Make and change your lists",
    "write:media": "Upload pictures and videos",
    "write:mutes": "Mute and unmute",
    "write:notifications": "Mark your notifications as read",
    "write:reports": "Report tweets and accounts",
    "write:statuses": "Post, retweet and delete tweets",
}
_ADMIN_AREAS = (
    *("", ":accounts", ":reports", ":ip_blocks", ":domain_allows", ":domain_blocks"),
    *(":email_domain_blocks", ":canonical_email_blocks"),
)
# Apps ask for these whether or not a server has the features. They grant nothing here.
IDLE = (
    "push",
    "write:conversations",
    "read:collections",
    "write:collections",
    *(f"admin:{verb}{area}" for verb in ("read", "write") for area in _ADMIN_AREAS),
)
KNOWN = (*MEANINGS, *IDLE)

_RELATIONSHIPS = ("blocks", "follows", "mutes")


def _wider(scope: str) -> frozenset[str]:
    if scope == "profile":
        return frozenset({"profile", "read:accounts", "read"})
    parent, _, area = scope.rpartition(":")
    return frozenset(filter(None, (scope, parent, "follow" if area in _RELATIONSHIPS else None)))


_COVERED_BY = {scope: _wider(scope) for scope in KNOWN}


def cover(held: Collection[str], scope: str) -> bool:
    """Is `scope` one of those held, or nested in one? `read` covers `read:statuses`."""
    return not (_COVERED_BY.get(scope) or _wider(scope)).isdisjoint(held)


def parse(text: str, *, field: str) -> list[str]:
    """Names between spaces or pluses, in the order given. None at all means `read`."""
    names = list(dict.fromkeys(text.replace("+", " ").split())) or ["read"]
    if unknown := [name for name in names if name not in _COVERED_BY]:
        raise invalid(field, f"There is no scope {unknown[0][:40]!a}.")
    return names


def explain(asked: Iterable[str]) -> list[str]:
    """The consent page's lines for these scopes, without those that a wider one covers."""
    names = set(asked)
    if {"read", "write"} <= names:
        names.discard("follow")
    return [text for s, text in MEANINGS.items() if s in names and not cover(names - {s}, s)]
