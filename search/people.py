"""Finding accounts by the beginnings of the words in their names.

The indexes are on expressions over the accounts table (see the migration `0002_people`), so an
account is found as soon as it is made or renamed, by whatever means.
"""

import re

from accounts.access import is_listed
from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import USERNAME_PATTERN, User
from core import sql
from core.errors import unavailable
from core.paging import cursors
from core.paging.cursors import TOP, Page, PageRequest
from search import scan, syntax
from search.backends import planner

POOL = 2000
INDEX_SECONDS = 2
_KIND = "search.people"
_EXACT, _FOLLOWED, _OTHER = 2, 1, 0

_NOT_FOR_POSTGRES = re.compile(r"[\0\ud800-\udfff]")
_MATCHES = """
    SELECT id, follower_count FROM accounts_user
    WHERE search_name_prefixes(username, display_name) @> %(words)s::text[]
"""
# The prominent have an index of their own, so that a crowd of namesakes cannot push them out.
_POOL = f"""
    ({_MATCHES} AND (verified OR delivery <> 0) LIMIT %(pool)s)
    UNION ALL ({_MATCHES} AND is_active LIMIT %(pool)s)
"""


def find(viewer: Viewer, typed: str, request: PageRequest) -> Page[Profile]:
    """The exact username, then those whom the viewer follows, then the most followed."""
    after = scan.resume(_KIND, request.cursor, (TOP, TOP, TOP))
    ranks = [rank for rank in _ranked(viewer, typed) if rank < after]
    batch = ranks[: request.limit + scan.SPARE]
    profiles = PROFILES.get_many(rank[-1] for rank in batch)
    kept = [rank for rank in batch if _is_shown(viewer, profiles.get(rank[-1]))][: request.limit]
    accounts = [profiles[rank[-1]] for rank in kept]
    looked_at = kept if len(kept) == request.limit else batch
    has_more = looked_at and looked_at[-1] != ranks[-1]
    return Page(accounts, cursors.encode(_KIND, *looked_at[-1]) if has_more else None)


def _ranked(viewer: Viewer, typed: str) -> list[tuple[int, int, int]]:
    syntax.check_length(typed)
    name = _NOT_FOR_POSTGRES.sub(" ", typed).strip().removeprefix("@")
    (words,) = sql.column("SELECT search_name_words(%(name)s)", name=name)
    is_username = re.fullmatch(USERNAME_PATTERN, name)
    if not words and not is_username:
        raise syntax.nothing_to_find()
    ranks = {
        user_id: (_FOLLOWED if user_id in viewer.following else _OTHER, max(0, followers), user_id)
        for user_id, followers in (_pool(words) if words else [])
    }
    if is_username:
        for user_id in User.objects.named(name).values_list("id", flat=True):
            ranks[user_id] = (_EXACT, 0, user_id)
    return sorted(ranks.values(), reverse=True)


def _pool(words: list[str]) -> list[tuple[int, ...]]:
    rows = planner.rows_by_index(_POOL, INDEX_SECONDS, words=words, pool=POOL)
    if rows is None:
        raise unavailable("This search took too long. Try again, or give more of the name.")
    return rows


def _is_shown(viewer: Viewer, account: Profile | None) -> bool:
    return bool(account and is_listed(viewer, account) and scan.is_discoverable(viewer, account))
