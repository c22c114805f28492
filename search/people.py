"""Finding accounts by the beginnings of the words in their names.

The indexes are on expressions over the accounts table (see the migrations), so an
account is found as soon as it is made or renamed, by whatever means.
"""

import re
from typing import NamedTuple

from accounts import names
from accounts.access import is_listed, with_blocks_among
from accounts.cache import PROFILES, Profile, Viewer
from accounts.models import USERNAME_PATTERN
from core import sql
from core.errors import unavailable
from core.paging.bounds import TOP, Page
from core.paging.scan import Budget, Scan
from search import syntax
from search.backends import planner
from tweets.visibility import is_discoverable

POOL = 2000
INDEX_SECONDS = 2
BUDGET = Budget(spare=10)
_EXACT, _FOLLOWED, _OTHER = 2, 1, 0

_NOT_FOR_POSTGRES = re.compile(r"[\0\ud800-\udfff]")
_MATCHES = """
    SELECT id, follower_count FROM accounts_user
    WHERE search_name_prefixes(username, {name}) @> %(words)s::text[]
"""
# A name with letters that keyboards differ on is indexed a second time, in their one spelling.
_RESPELLED = "search_name_letters(display_name)"
_SPELLINGS = (
    _MATCHES.format(name="display_name"),
    _MATCHES.format(name=_RESPELLED) + f"AND {_RESPELLED} <> display_name",
)
# Verified accounts and celebrities have their own index, so namesakes cannot crowd them out.
_POOL = " UNION ALL ".join(
    f"({matches} AND {group} LIMIT %(pool)s)"
    for matches in _SPELLINGS
    for group in ("(verified OR delivery <> 0)", "is_active")
)


class Rank(NamedTuple):
    group: int
    followers: int
    user_id: int


def find(viewer: Viewer, typed: str, limit: int, start: Rank | None = None) -> Page[Profile, Rank]:
    """The exact username, then those whom the viewer follows, then the most followed."""
    ranks = _ranks(viewer, typed)

    def source(after: Rank, count: int) -> Page[int, Rank]:
        rest = sorted((rank for rank in ranks.values() if rank < after), reverse=True)
        ids = [rank.user_id for rank in rest[:count]]
        return Page(ids, rest[count - 1] if len(rest) > count else None)

    def keep(ids: list[int]) -> list[Profile]:
        profiles = PROFILES.get_many(ids)
        accounts = [profiles[user_id] for user_id in ids if user_id in profiles]
        reader = with_blocks_among(viewer, ids)
        return [a for a in accounts if is_listed(reader, a) and is_offered(a)]

    def is_offered(account: Profile) -> bool:
        is_known = ranks[account.id].group != _OTHER or account.id == viewer.id
        return is_discoverable(viewer, account) and (account.discoverable or is_known)

    scan = Scan(source, keep, start or Rank(TOP, TOP, TOP), BUDGET, limit)
    return scan.page(limit, lambda account: ranks[account.id])


def _ranks(viewer: Viewer, typed: str) -> dict[int, Rank]:
    syntax.check_length(typed)
    name = _NOT_FOR_POSTGRES.sub(" ", typed).strip().removeprefix("@")
    (words,) = sql.column("SELECT search_name_words(search_name_letters(%(name)s))", name=name)
    is_username = re.fullmatch(USERNAME_PATTERN, name)
    if not words and not is_username:
        raise syntax.nothing_to_find()
    ranks = {}
    for user_id, followers in _pool(words) if words else []:
        group = _FOLLOWED if user_id in viewer.following else _OTHER
        ranks[user_id] = Rank(group, max(0, followers), user_id)
    if is_username and (exact_id := names.owner(name)):
        ranks[exact_id] = Rank(_EXACT, 0, exact_id)
    return ranks


def _pool(words: list[str]) -> list[tuple[int, ...]]:
    rows = planner.rows_by_index(_POOL, INDEX_SECONDS, words=words, pool=POOL)
    if rows is None:
        raise unavailable("This search took too long. Try again, or give more of the name.")
    return rows
