"""What reads need to know about accounts, as cached records, and the handlers that refresh them."""

from collections.abc import Collection
from datetime import datetime

import msgspec

from accounts.events import (
    ConnectionsErased,
    FollowsAdded,
    RelationshipChanged,
    TokenRevoked,
    UserChanged,
)
from accounts.models import Delivery, Token, User, pins_of
from accounts.preferences import expiry
from core import sql
from core.cache.records import Records
from core.times import rfc3339

BLOCKS_KEPT = 2_000


class Profile(msgspec.Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """An account as others see it."""

    created_at: str
    pins: tuple[int, ...]  # Newest first.
    fields: tuple[tuple[str, str], ...]
    id: int
    username: str
    display_name: str
    bio: str
    avatar: str
    header: str
    verified: bool
    protected: bool
    limited: bool
    is_active: bool
    bot: bool
    discoverable: bool
    follower_count: int
    following_count: int
    tweet_count: int
    metadata: str


class MuteTerms(msgspec.Struct, frozen=True, array_like=True, gc=False):
    expires_at: datetime | None = None
    notifications: bool = True  # Whether those are muted too.


class Viewer(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The signed-in account, with the follows, blocks and mutes that decide what it is shown."""

    id: int
    is_active: bool
    following: frozenset[int]
    merging: frozenset[int]  # Those followed whose tweets are merged in at read time.
    blocks: frozenset[int]  # In either direction, and at most `BLOCKS_KEPT`.
    muting: frozenset[int]  # Some may have ended since: ask `mutes`.
    is_suspended: bool = False
    joined: int = 0  # In Unix seconds.
    has_more_blocks: bool = False
    checked: frozenset[int] = frozenset()  # See `access.with_blocks_among`.
    preferences_version: int = 0
    mute_terms: dict[int, MuteTerms] = {}  # Of the mutes that end, or let notifications through.

    def mutes(self, user_id: int, *, in_notifications: bool = False) -> bool:
        if (terms := self.mute_terms.get(user_id)) is None:
            return user_id in self.muting
        is_in_force = not expiry.has_passed(terms.expires_at)
        return is_in_force and (terms.notifications or not in_notifications)


class Grant(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What a token allows."""

    token_id: int
    user_id: int  # 0 for an app's own token.
    scopes: frozenset[str]
    app_id: int | None = None
    expires_at: datetime | None = None


ANONYMOUS = Viewer(0, True, frozenset(), frozenset(), frozenset(), frozenset())

_TWEET_COUNT = "tweet_count - CASE WHEN protected THEN 0 ELSE followers_only_count END"
_COLUMNS = [_TWEET_COUNT if c == "tweet_count" else c for c in Profile.__struct_fields__[2:]]
_PROFILES = sql.Prepared(f"""
    SELECT created_at, pinned_tweet_id, older_pins,
        {", ".join(_COLUMNS)} FROM accounts_user WHERE id = ANY(%(ids)s)
""")
_VIEWERS = sql.Prepared("""
    SELECT id, is_active, state = 'suspended', extract(epoch FROM created_at)::bigint,
        followed.everyone, followed.merged,
        ARRAY(SELECT target_id FROM accounts_block WHERE source_id = viewer.id
              UNION ALL SELECT source_id FROM accounts_block WHERE target_id = viewer.id
              LIMIT %(kept)s),
        ARRAY(SELECT target_id FROM accounts_mute WHERE source_id = viewer.id),
        preferences_version,
        (SELECT json_object_agg(target_id, json_build_array(expires_at, notifications))::text
         FROM accounts_mute
         WHERE source_id = viewer.id AND (expires_at IS NOT NULL OR NOT notifications))
    FROM accounts_user viewer, LATERAL (
        SELECT array_agg(target_id) everyone,
               array_agg(target_id) FILTER (WHERE author.delivery <> %(pushed)s) merged
        FROM accounts_follow JOIN accounts_user author ON author.id = target_id
        WHERE source_id = viewer.id
    ) followed
    WHERE id = ANY(%(ids)s)
""")


_decode_terms = msgspec.json.Decoder(dict[int, MuteTerms]).decode


def _load_profiles(ids: Collection[int]) -> dict[int, Profile]:
    profiles = {}
    for created_at, newest_pin, older_pins, fields, *rest in sql.rows(_PROFILES, ids=ids):
        pins = tuple(pins_of(newest_pin, older_pins))
        profiles[rest[0]] = Profile(rfc3339(created_at), pins, tuple(map(tuple, fields)), *rest)
    return profiles


def _load_viewers(ids: Collection[int]) -> dict[int, Viewer]:
    viewers = {}
    for row in sql.rows(_VIEWERS, ids=ids, kept=BLOCKS_KEPT, pushed=Delivery.PUSHED.value):
        user_id, is_active, is_suspended, joined = row[:4]
        following, merging, blocks, muting = (frozenset(each or ()) for each in row[4:8])
        version, terms = row[8:]
        viewers[user_id] = Viewer(
            user_id,
            is_active,
            following,
            merging,
            blocks,
            muting,
            is_suspended,
            joined,
            has_more_blocks=len(row[6]) == BLOCKS_KEPT,
            preferences_version=version,
            mute_terms=_decode_terms(terms) if terms else {},
        )
    return viewers


def _load_grants(digests: Collection[str]) -> dict[str, Grant]:
    tokens = Token.objects.filter(digest__in=digests)
    return {
        t.digest: Grant(t.id, t.user_id or 0, frozenset(t.scopes), t.app_id, t.expires_at)
        for t in tokens
    }


PROFILES = Records("profile", Profile, _load_profiles)
VIEWERS = Records("viewer", Viewer, _load_viewers, is_kept_encoded=True)
GRANTS = Records("grant", Grant, _load_grants)


def viewer_of(user_id: int) -> Viewer:
    viewer = VIEWERS.get(user_id)
    if viewer is None:
        raise User.DoesNotExist(f"no account has the id {user_id}")
    return viewer


def refresh_user(event: UserChanged) -> None:
    PROFILES.refresh(event.user_id)
    VIEWERS.forget(event.user_id)


def refresh_relationship(event: RelationshipChanged) -> None:
    VIEWERS.forget(event.source_id, event.target_id)
    PROFILES.refresh(event.source_id, event.target_id)


def forget_connected(event: ConnectionsErased) -> None:
    VIEWERS.forget(*event.user_ids)
    PROFILES.forget(*event.user_ids)


def forget_followers(event: FollowsAdded) -> None:
    user_ids = {user_id for pair in event.follows for user_id in pair}
    VIEWERS.forget(*user_ids)
    PROFILES.forget(*user_ids)


def forget_token(event: TokenRevoked) -> None:
    GRANTS.forget(*event.digests)
