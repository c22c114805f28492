"""An account's lists, followed hashtags, filters, notes and muted conversations, as records."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import QuerySet

from accounts.models import Mute, State
from accounts.preferences import expiry, follows, models
from accounts.preferences.cache import load_filters
from core.times import rfc3339
from transfer.exports.rows import Record, references
from transfer.readers.items import Kind


def with_options(user_id: int, kind: Kind, accounts: Iterator[Record]) -> Iterator[Record]:
    """Follows with their options, and mutes that have not ended with their terms."""
    if kind == Kind.FOLLOWS:
        rows = models.FollowOptions.objects.filter(user_id=user_id)
        chosen = {
            str(row.pop("target_id")): row for row in rows.values("target_id", *follows.DEFAULTS)
        }
        yield from ({**each, **chosen.get(each["id"], follows.DEFAULTS)} for each in accounts)
    elif kind == Kind.MUTES:
        mutes = Mute.objects.filter(expiry.unexpired(), source_id=user_id)
        terms = {str(mute.target_id): mute for mute in mutes}
        for each in accounts:
            if mute := terms.get(each["id"]):
                ends = mute.expires_at and rfc3339(mute.expires_at)
                yield each | {"notifications": mute.notifications, "expires_at": ends}
    else:
        yield from accounts


def lists(user_id: int) -> Iterator[Record]:
    for each in models.List.objects.filter(user_id=user_id).order_by("id"):
        yield {
            "title": each.title,
            "replies_policy": each.replies_policy,
            "exclusive": each.exclusive,
            "members": list(_accounts(each.members.all())),
        }


def _tags(user_id: int) -> Iterator[Record]:
    for each in models.FollowedTag.objects.filter(user_id=user_id).order_by("id"):
        yield {"name": each.name}


def _filters(user_id: int) -> Iterator[Record]:
    for each in load_filters(user_id):
        yield {
            "title": each.title,
            "contexts": each.contexts,
            "action": each.action,
            "expires_at": each.expires_at and rfc3339(each.expires_at),
            "keywords": [{"keyword": k.keyword, "whole_word": k.whole_word} for k in each.keywords],
            "tweets": list(references(user_id, [t.tweet_id for t in each.tweets]).values()),
        }


def _notes(user_id: int) -> Iterator[Record]:
    return _accounts(models.Note.objects.filter(user_id=user_id), "text")


def _muted_conversations(user_id: int) -> Iterator[Record]:
    """Each by its first tweet."""
    muted = models.MutedConversation.objects.filter(user_id=user_id)
    return iter(references(user_id, muted.values_list("conversation_id", flat=True)).values())


def _accounts(rows: QuerySet[Any], *more: str) -> Iterator[Record]:
    living = rows.exclude(target__state=State.DELETED).order_by("id")
    for row in living.values("target_id", "target__username", *more):
        yield {"id": str(row.pop("target_id")), "username": row.pop("target__username"), **row}


RECORDS: dict[Kind, Callable[[int], Iterator[Record]]] = {
    Kind.LISTS: lists,
    Kind.FOLLOWED_TAGS: _tags,
    Kind.FILTERS: _filters,
    Kind.NOTES: _notes,
    Kind.MUTED_CONVERSATIONS: _muted_conversations,
}
