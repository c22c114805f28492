"""What reads need to know of an account's preferences, as cached records."""

from collections.abc import Collection
from datetime import datetime

import msgspec
from django.db.models import Prefetch

from accounts.cache import VIEWERS, Viewer
from accounts.preferences import models
from accounts.preferences.events import PreferencesChanged
from core.cache.records import Records


class CachedList(msgspec.Struct, frozen=True, array_like=True, gc=False):
    user_id: int
    replies_policy: str
    members: frozenset[int]


class Keyword(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: int
    keyword: str
    whole_word: bool


class FilteredTweet(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: int
    tweet_id: int


class Filter(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: int
    title: str
    contexts: tuple[str, ...]
    action: str
    expires_at: datetime | None
    keywords: tuple[Keyword, ...] = ()
    tweets: tuple[FilteredTweet, ...] = ()


class Preferences(msgspec.Struct, frozen=True, array_like=True, gc=False):
    tags: frozenset[str] = frozenset()  # Folded.
    listed_only: frozenset[int] = frozenset()  # The members of its exclusive lists.
    without_retweets: frozenset[int] = frozenset()
    languages: dict[int, frozenset[str]] = {}  # By the account that is followed in these only.
    muted_conversations: frozenset[int] = frozenset()
    filters: tuple[Filter, ...] = ()


NONE = Preferences()


def load_filters(user_id: int, **which: int) -> list[Filter]:
    """From Postgres, oldest first."""
    rows = models.Filter.objects.filter(user_id=user_id, **which).prefetch_related(
        Prefetch("keywords", models.FilterKeyword.objects.order_by("id")),
        Prefetch("tweets", models.FilterTweet.objects.order_by("id")),
    )
    return [
        Filter(
            id=row.id,
            title=row.title,
            contexts=tuple(row.contexts),
            action=row.action,
            expires_at=row.expires_at,
            keywords=tuple(Keyword(k.id, k.keyword, k.whole_word) for k in row.keywords.all()),
            tweets=tuple(FilteredTweet(each.id, each.tweet_id) for each in row.tweets.all()),
        )
        for row in rows.order_by("id")
    ]


def _load_preferences(user_ids: Collection[int]) -> dict[int, Preferences]:
    return {user_id: _preferences(user_id) for user_id in user_ids}


def _preferences(user_id: int) -> Preferences:
    tags = models.FollowedTag.objects.filter(user_id=user_id)
    listed = models.ListMember.objects.filter(list__user_id=user_id, list__exclusive=True)
    follows = list(models.FollowOptions.objects.filter(user_id=user_id))
    muted = models.MutedConversation.objects.filter(user_id=user_id)
    return Preferences(
        tags=frozenset(tags.values_list("folded", flat=True)),
        listed_only=frozenset(listed.values_list("target_id", flat=True)),
        without_retweets=frozenset(each.target_id for each in follows if not each.retweets),
        languages={each.target_id: frozenset(each.languages) for each in follows if each.languages},
        muted_conversations=frozenset(muted.values_list("conversation_id", flat=True)),
        filters=tuple(load_filters(user_id)),
    )


def _load_lists(ids: Collection[int]) -> dict[int, CachedList]:
    return {
        row.id: CachedList(
            row.user_id,
            row.replies_policy,
            frozenset(row.members.values_list("target_id", flat=True)),
        )
        for row in models.List.objects.filter(id__in=ids)
    }


PREFERENCES = Records("preferences", Preferences, _load_preferences, is_kept_encoded=True)
LISTS = Records("list", CachedList, _load_lists, is_kept_encoded=True)


def preferences_of(viewer: Viewer) -> Preferences:
    """`NONE`, without a look-up, for a viewer who has never set any."""
    return (viewer.preferences_version and PREFERENCES.get(viewer.id)) or NONE


def forget(event: PreferencesChanged) -> None:
    LISTS.forget(*event.list_ids)
    PREFERENCES.forget(event.user_id)
    VIEWERS.forget(event.user_id)  # Last, so that whoever has the new version reads the new rest.
