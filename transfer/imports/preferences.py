"""Importing lists, followed hashtags, filters, notes and muted conversations, by their services."""

from collections.abc import Callable
from typing import Any

import msgspec
from django.db import transaction

from accounts.cache import viewer_of
from accounts.preferences import conversations, expiry, filters, lists, models, notes, tags
from accounts.preferences.cache import load_filters
from core.errors import Code, Problem, not_found
from core.text.normalization import normalize
from core.text.words import fold
from search.syntax import hashtag_name
from transfer import jobs
from transfer.imports import origins, staging
from transfer.models import Addition, Import, Staged
from transfer.readers.items import Kind, Preference, Reason
from tweets.cache import CachedTweet
from tweets.hydration import hydrate

_REASONS = {
    Code.BLOCKED: Reason.BLOCKED,
    Code.NOT_FOUND: Reason.NOT_FOUND,
    Code.INVALID_INPUT: Reason.INVALID,
}
_decode = msgspec.msgpack.Decoder(Preference).decode


def skip_existing(job: Import) -> None:
    user_id = job.user_id
    members = models.ListMember.objects.filter(list__user_id=user_id)
    here: dict[Kind, set[Any]] = {
        Kind.LISTS: {(each.title, 0) for each in lists.of(user_id)},
        Kind.LIST_MEMBERS: set(members.values_list("list__title", "target_id")),
        Kind.NOTES: {("", each.target_id) for each in models.Note.objects.filter(user_id=user_id)},
        Kind.FOLLOWED_TAGS: {t.folded for t in models.FollowedTag.objects.filter(user_id=user_id)},
        Kind.FILTERS: {(f.title, *(k.keyword for k in f.keywords)) for f in load_filters(user_id)},
    }
    for kind, known in here.items():
        rows = staging.waiting(job, kind).values_list("id", "item").iterator(500)
        ids = [row_id for row_id, item in rows if _identity(_decode(item)) in known]
        Staged.objects.filter(id__in=ids).update(skip=Reason.ALREADY_HERE)


def add_next(job: Import, kind: Kind) -> bool:
    row = staging.waiting(job, kind).first()
    if row is None:
        return False
    item = _decode(row.item)
    with jobs.step(job) as result:
        try:
            with transaction.atomic():
                added = ADD[kind](job.user_id, item)
        except Problem as refusal:
            if refusal.code not in _REASONS:
                raise
            result.skip(kind, _REASONS[refusal.code], [item.label])
        else:
            if added is None:
                result.skip(kind, Reason.ALREADY_HERE, [item.label])
            else:
                Addition.objects.create(job=job, kind=kind, what=added)
                result.add(kind)
        staging.cross_off(job, [row])
    return True


def _identity(item: Preference) -> object:
    if item.kind == Kind.FOLLOWED_TAGS:
        return fold(item.name)
    if item.kind == Kind.FILTERS:
        return (_title(item), *(keyword for keyword, _ in item.fields["keywords"]))
    return _title(item), item.account_id


def _title(item: Preference) -> str:
    return normalize(item.name).strip()


def _add_list(user_id: int, item: Preference) -> int:
    options = {"exclusive": item.fields.get("exclusive", False)}
    if (policy := item.fields.get("policy")) in models.RepliesPolicy.values:
        options["replies_policy"] = policy
    return lists.create(user_id, item.name, **options).id


def _add_member(user_id: int, item: Preference) -> list[int]:
    found = lists.of(user_id).filter(title=_title(item)).first()
    if found is None:
        raise not_found("list")
    lists.add(user_id, found.id, [item.account_id])
    return [found.id, item.account_id]


def _add_tag(user_id: int, item: Preference) -> str:
    tags.follow(user_id, name := hashtag_name(item.name))
    return name


def _add_filter(user_id: int, item: Preference) -> int:
    fields = item.fields
    settings = filters.Settings(
        title=item.name,
        contexts=fields["contexts"],
        action=fields["action"],
        expires_at=expiry.at(fields["expires_ms"]),
    )
    made = filters.create(
        user_id, settings, [filters.KeywordChange(*k) for k in fields["keywords"]]
    )
    for tweet in _tweets(user_id, item):
        filters.add_tweet(user_id, made.id, tweet.original_id)
    return made.id


def _add_note(user_id: int, item: Preference) -> int:
    notes.write(user_id, item.account_id, item.fields["text"])
    return item.account_id


def _mute_conversation(user_id: int, item: Preference) -> int | None:
    for tweet in _tweets(user_id, item):
        return tweet.conversation_id if conversations.mute(user_id, tweet.conversation_id) else None
    raise not_found("tweet")


def _tweets(user_id: int, item: Preference) -> list[CachedTweet]:
    """The account's own by their keys, and others' if they are the very same tweets here."""
    named = item.fields["tweets"]
    own = origins.find(user_id, [key for _, key in named if key])
    ids = [own[key].id if key in own else tweet_id for tweet_id, key in named]
    return [shown.tweet for shown in hydrate(viewer_of(user_id), ids)]


# Each returns what `UNDO` needs, or None if there was nothing to add.
ADD: dict[Kind, Callable[[int, Preference], Any]] = {
    Kind.LISTS: _add_list,
    Kind.LIST_MEMBERS: _add_member,
    Kind.FOLLOWED_TAGS: _add_tag,
    Kind.FILTERS: _add_filter,
    Kind.NOTES: _add_note,
    Kind.MUTED_CONVERSATIONS: _mute_conversation,
}
UNDO: dict[Kind, Callable[[int, Any], object]] = {
    Kind.LISTS: lists.delete,
    Kind.LIST_MEMBERS: lambda user_id, pair: lists.remove(user_id, pair[0], [pair[1]]),
    Kind.FOLLOWED_TAGS: tags.unfollow,
    Kind.FILTERS: filters.delete,
    Kind.NOTES: lambda user_id, target_id: notes.write(user_id, target_id, ""),
    Kind.MUTED_CONVERSATIONS: conversations.unmute,
}
