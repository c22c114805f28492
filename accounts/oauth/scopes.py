"""OAuth scopes. The names and their nesting are Mastodon's."""

from collections.abc import Collection, Iterable

from core.errors import invalid

# In the words of the consent page.
MEANINGS = {
    "read": "Read all that you can see: your private conversations, protected accounts' tweets, "
    "and your notifications, bookmarks, lists, filters, blocks and mutes",
    "write": "Act as you in all of these ways",
    "follow": "See and change whom you follow, block and mute, and who follows you",
    "profile": "See your profile",
    "push": "Have your notifications sent to this device, with the tweets that they show",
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
    "read:statuses": "Read your timelines, private conversations and all tweets that you can see",
    "write:statuses": "Post, edit and delete your tweets, retweet and vote",
    "write:accounts": "Edit your profile, change your username, and unprotect your account, "
    "which shows its tweets to everyone",
    "write:blocks": "Block and unblock",
    "write:bookmarks": "Add and remove bookmarks",
    "write:conversations": "Mark your conversations as read, and remove them",
    "write:favourites": "Like tweets, and take likes back",
    "write:filters": "Make, change and delete your filters",
    "write:follows": "Follow, unfollow, answer follow requests and remove followers",
    "write:lists": "Make, change and delete your lists",
    "write:media": "Upload pictures and videos",
    "write:mutes": "Mute and unmute",
    "write:notifications": "Mark your notifications as read, clear them and choose which you get",
    "write:reports": "Report tweets and accounts",
}
_ADMIN_AREAS = (
    *("", ":accounts", ":reports", ":ip_blocks", ":domain_allows", ":domain_blocks"),
    *(":email_domain_blocks", ":canonical_email_blocks"),
)
# Apps ask for these whether or not a server has the features. They grant nothing here.
IDLE = (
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
    """The consent page's lines for these scopes, without those that a wider one covers.

    `write` is spelled out, as one line would hide what an app can delete or make public.
    """
    names = set(asked)
    if {"read", "write"} <= names:
        names.discard("follow")
    if "write" in names:
        names = names - {"write"} | {name for name in MEANINGS if name.startswith("write:")}
    return [text for s, text in MEANINGS.items() if s in names and not cover(names - {s}, s)]
