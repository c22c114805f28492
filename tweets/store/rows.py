"""Writing an author's tweets, together with the counts and events that follow from each write."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import msgspec
from django.db import IntegrityError, InternalError, transaction
from django.utils import timezone
from psycopg.types.json import Jsonb

import outbox
from accounts import audiences
from accounts.audiences import RESTRICTED, Audience, QuotePolicy
from accounts.models import Delivery
from attachments import removal, uses
from attachments.models import Attachment
from core import metadata, shards, sql
from core.errors import not_found, unavailable
from eventfeed import recording
from eventfeed.models import Type
from idgen import Snowflake, next_id
from tweets.conversations import delivery as conversations
from tweets.edits import versions
from tweets.events import (
    QuotingChanged,
    TweetChanged,
    TweetDeleted,
    TweetEdited,
    TweetModerated,
    TweetPosted,
)
from tweets.models import LIVE, Tweet
from tweets.polls import editing as poll_edits
from tweets.polls import lifetime as polls
from tweets.store import counters, hashtags, layout, revisions
from tweets.store.content import ERASED, Content, mentioned_in

# How far a web server's clock may run behind Postgres's. Polling allows for this much.
MAX_CLOCK_SKEW = timedelta(seconds=1)
LARGE_FAN_OUT = 1000  # Followers.

_COLUMNS = [field.attname for field in Tweet._meta.concrete_fields]
_INSERT = sql.Prepared(f"""
    INSERT INTO tweets_tweet ({", ".join(_COLUMNS)})
    VALUES ({", ".join(f"%({name})s" for name in _COLUMNS)})
""")
_LOCK_AUTHOR = sql.Prepared(f"""
    SELECT now(), delivery, follower_count, default_audience, default_language,
        default_quote_policy, default_sensitive,
        EXISTS (SELECT FROM preferences_followoptions WHERE target_id = %(id)s AND notify),
        {shards.ARE_ON}
    FROM accounts_user WHERE id = %(id)s FOR NO KEY UPDATE
""")
_COUNT_FOR_AUTHOR = sql.Prepared("""
    UPDATE accounts_user SET tweet_count = tweet_count + %(change)s,
        followers_only_count = followers_only_count + %(followers_only)s,
        pinned_tweet_id = CASE WHEN pinned_tweet_id <> ALL(%(tweets)s) THEN pinned_tweet_id END,
        older_pins = ARRAY(SELECT pin FROM unnest(older_pins) pin WHERE pin <> ALL(%(tweets)s))
    WHERE id = %(id)s
""")


class Links(NamedTuple):
    """A tweet's id, and what decides which counts include it."""

    id: int
    reply_to_id: int | None
    quote_of_id: int | None
    retweet_of_id: int | None = None
    audience: str = Audience.PUBLIC


class ImportedTweet(NamedTuple):
    links: Links
    created_at: datetime
    conversation_id: int
    content: Content
    edited_at: datetime | None = None
    quote_policy: str = QuotePolicy.PUBLIC.value

    def columns(self) -> Iterator[object]:
        """In the order of `_COPY`, which takes JSON as text."""
        yield from (self.created_at, self.edited_at, self.quote_policy, self.conversation_id)
        yield from self.links
        for value in map(self.content.get, Content.__annotations__):
            yield msgspec.json.encode(value).decode() if isinstance(value, dict) else value

    def for_copies(self) -> dict[str, object]:
        return {**self.links._asdict(), "conversation_id": self.conversation_id, "imported": True}


_COPY = f"""
    COPY tweets_tweet (
        author_id, imported, created_at, edited_at, quote_policy, conversation_id,
        {", ".join([*Links._fields, *Content.__annotations__])}
    ) FROM STDIN
"""


class _Author(NamedTuple):
    """A row of `_LOCK_AUTHOR`."""

    began_at: datetime
    delivery: int
    followers: int
    default_audience: str
    default_language: str
    default_quote_policy: str
    default_sensitive: bool
    has_subscribers: bool
    is_sharded: bool


class IdTaken(Exception):
    """Another account's import has just used one of the ids. Nothing was inserted."""


class AuthorRows:
    """Writes one author's tweets. Get one from `locked`."""

    def __init__(self, author_id: int, author: _Author) -> None:
        self._author_id = author_id
        self._author = author
        self._is_celebrity = author.delivery == Delivery.CELEBRITY
        self._is_large = author.followers >= LARGE_FAN_OUT and not self._is_celebrity

    def insert(
        self,
        *,
        audience: Audience | None = None,
        quote_policy: QuotePolicy | None = None,
        language: str = "",
        sensitive: bool | None = None,
        conversation_id: int | None = None,
        media_ids: Sequence[int] = (),
        **fields: Any,
    ) -> Tweet:
        """For each setting that is left out, it gets the account's default."""
        chosen = str(audience or self._author.default_audience)
        policy = str(quote_policy or self._author.default_quote_policy)
        audiences.require_support(chosen, policy)
        metadata.require_support(fields.get("metadata"))
        if not language and "retweet_of_id" not in fields:
            language = self._author.default_language
        if sensitive is None:
            sensitive = self._author.default_sensitive and bool(media_ids)
        # Drawn under the lock, so that `outbox.progress` already sees this transaction.
        tweet_id = next_id()
        created_at = Snowflake.from_int(tweet_id).time
        if created_at < self._author.began_at - MAX_CLOCK_SKEW:
            raise unavailable("This server's clock is behind its database's.")
        tweet = Tweet(
            id=tweet_id,
            author_id=self._author_id,
            created_at=created_at,
            conversation_id=conversation_id or tweet_id,
            audience=chosen,
            quote_policy=policy,
            language=language,
            sensitive=sensitive,
            taken_down=False,
            marked_sensitive=False,
            **fields,
        )
        values = {name: getattr(tweet, name) for name in _COLUMNS}
        documents = {name: Jsonb(value) for name, value in values.items() if type(value) is dict}
        sql.execute(_INSERT, **values | documents)
        if self._author.is_sharded:
            layout.add_copies(self._author_id, [values])
        if tweet.poll:
            polls.start(tweet_id, tweet.poll)
        if media_ids:
            uses.attach(self._author_id, media_ids, tweet_id)
        if chosen == Audience.MENTIONED:
            conversations.deliver(tweet_id, tweet.conversation_id, self._author_id, tweet.mentioned)
        hashtags.add((tag, tweet_id) for tag in hashtags.keys_of(tweet))
        self._count([tweet], +1)
        self.announce(tweet)
        return tweet

    def edit(self, tweet: Tweet, content: Content) -> None:
        """The caller keeps the version that this replaces."""
        edit_id, old_poll, old_tags = next_id(), tweet.poll, hashtags.keys_of(tweet)
        revisions.add(tweet, new_entities=content["entities"])
        changes = {**content, "edited_at": Snowflake.from_int(edit_id).time}
        if not Tweet.objects.filter(LIVE, id=tweet.id).update(**changes):
            raise not_found("tweet")  # Its shard has only now finished deleting it.
        for name, value in changes.items():
            setattr(tweet, name, value)
        tags = hashtags.keys_of(tweet)
        hashtags.remove(old_tags, tweet.id)
        hashtags.add((tag, tweet.id) for tag in tags)
        poll_edits.follow(tweet.id, old_poll, tweet.poll)
        if tweet.audience == Audience.MENTIONED:
            conversations.withdraw([tweet.id], except_from=[self._author_id, *tweet.mentioned])
        recording.record(Type.TWEET_EDITED, tweet_id=tweet.id, user_id=self._author_id)
        has_mentions = bool(tweet.mentioned)
        outbox.emit(
            _event(TweetEdited, tweet, edit_id=edit_id, has_mentions=has_mentions, tags=tags)
        )

    def set_quote_policy(self, tweet: Tweet, policy: QuotePolicy) -> None:
        audiences.require_support(policy)
        differing = Tweet.objects.filter(id=tweet.id).exclude(quote_policy=policy.value)
        changed = differing.update(quote_policy=policy.value)
        outbox.emit(_event(QuotingChanged, tweet), is_repeat=not changed)

    def revoke_quote(self, tweet: Tweet, quoted_id: int) -> None:
        """Of a live tweet that quotes that one, or did until its quote was revoked."""
        quoting = Tweet.objects.filter(id=tweet.id, quote_of_id=quoted_id)
        changed = quoting.update(quote_of_id=None, revoked_quote_of_id=quoted_id)
        if changed:
            revisions.add(tweet)
        if changed and not tweet.taken_down and tweet.audience not in RESTRICTED:
            counters.add([(quoted_id, "quotes")], -1)
        event = QuotingChanged(
            tweet_id=tweet.id, author_id=self._author_id, counted_in=(quoted_id,), is_retweet=False
        )
        outbox.emit(event, is_repeat=not changed)

    def erase(self, tweet: Tweet) -> bool:
        """Leave a tombstone. False if the tweet was deleted already."""
        tweet.deleted_at = tweet.deleted_at or timezone.now()
        if not Tweet.objects.filter(LIVE, id=tweet.id).update(
            deleted_at=tweet.deleted_at, **ERASED
        ):
            self.refresh_cache(tweet)
            return False
        if self._author.is_sharded:
            layout.erase_copies(self._author_id, [tweet.id])
        hashtags.remove(hashtags.keys_of(tweet), tweet.id)
        revisions.add(tweet)
        if tweet.retweet_of_id is None:
            removal.discard(Attachment.objects.filter(tweet_id=tweet.id))
        if tweet.edited_at:
            versions.erase([tweet.id])
        if tweet.audience == Audience.MENTIONED:
            conversations.withdraw([tweet.id])
        if tweet.poll:
            polls.cancel(tweet.id)
        if not tweet.taken_down:
            self._count([tweet], -1)
        self.announce(tweet)
        return True

    def insert_imported(self, tweets: Sequence[ImportedTweet]) -> set[int]:
        """Emits no event. Returns the tweets whose counts changed, for the caller to invalidate."""
        audiences.require_support(*(tweet.quote_policy for tweet in tweets))
        metadata.require_support(any(tweet.content["metadata"] for tweet in tweets))
        copied = ((self._author_id, True, *tweet.columns()) for tweet in tweets)
        try:
            with transaction.atomic():
                sql.copy(_COPY, copied)
        except (IntegrityError, InternalError) as error:  # Citus loses the SQLSTATE in a COPY.
            if "tweets_tweet_pkey" in str(error):
                raise IdTaken from error
            raise
        if self._author.is_sharded:
            layout.add_copies(self._author_id, [tweet.for_copies() for tweet in tweets])
        for each in tweets:
            if each.links.audience == Audience.MENTIONED:
                mentioned = mentioned_in(each.content["entities"])
                conversations.deliver(
                    each.links.id,
                    each.conversation_id,
                    self._author_id,
                    mentioned,
                    is_imported=True,
                )
        return self._count([tweet.links for tweet in tweets], +1)

    def erase_imported(self, ids: Collection[int]) -> tuple[list[int], set[int]]:
        """Emits no event. Returns the tweets that were erased, and those whose counts changed.

        Those that a moderator has acted on get an ordinary delete instead, and are not returned.
        """
        live = Tweet.objects.filter(LIVE, id__in=ids)
        for moderated in live.exclude(taken_down=False, marked_sensitive=False):
            self.erase(moderated)
        for polled_id in (
            live.exclude(poll=None).exclude(edited_at=None).values_list("id", flat=True)
        ):
            polls.cancel(polled_id)  # An edit may have given it a poll that is open.
        erased = [Links(*row) for row in live.values_list(*Links._fields)]
        live.update(deleted_at=timezone.now(), **ERASED)
        erased_ids = [tweet.id for tweet in erased]
        if self._author.is_sharded:
            layout.erase_copies(self._author_id, erased_ids)
        versions.erase(erased_ids)
        revisions.add_for_shared(erased_ids)
        while removal.discard(Attachment.objects.filter(tweet_id__in=erased_ids)):
            pass
        if mentioned_only := [each.id for each in erased if each.audience == Audience.MENTIONED]:
            conversations.withdraw(mentioned_only)
        return erased_ids, self._count(erased, -1)

    def set_taken_down(self, tweet_id: int, taken_down: bool) -> None:
        """A tweet that is taken down is counted nowhere, and loses its pin."""
        tweet = Tweet.objects.get(id=tweet_id, author_id=self._author_id)
        if _moderate(tweet, taken_down=taken_down) and tweet.deleted_at is None:
            self._count([tweet], -1 if taken_down else +1)

    def set_marked_sensitive(self, tweet_id: int, marked: bool) -> None:
        tweet = Tweet.objects.get(id=tweet_id, author_id=self._author_id)
        _moderate(tweet, marked_sensitive=marked)

    def announce(self, tweet: Tweet) -> None:
        """Emit the event that says that the tweet has just been posted, or deleted."""
        outbox.emit(self._latest_event(tweet))

    def refresh_cache(self, tweet: Tweet) -> None:
        """For a repeated request: the first one may have died before it updated the cache."""
        outbox.emit(self._latest_event(tweet), is_repeat=True)

    def _latest_event(self, tweet: Tweet) -> TweetChanged:
        if tweet.deleted_at:
            return _event(TweetDeleted, tweet)
        return _event(
            TweetPosted,
            tweet,
            is_merged=self._is_celebrity,
            is_large=self._is_large,
            has_mentions=bool(tweet.entities and tweet.entities["mentions"]),
            is_mentioned_only=tweet.audience == Audience.MENTIONED,
            tags=hashtags.keys_of(tweet),
            has_subscribers=self._author.has_subscribers,
        )

    def _count(self, tweets: Sequence[Tweet | Links], change: int) -> set[int]:
        """Tweets appear (+1) or go (-1), in the counts and in the event feed.

        Returns the tweets that they link to.
        """
        recording.record_many(
            Type.TWEET_CREATED if change > 0 else Type.TWEET_DELETED,
            (
                {"tweet_id": t.id, "user_id": self._author_id, "retweet_of_id": t.retweet_of_id}
                for t in tweets
            ),
        )
        chosen = [tweet.audience for tweet in tweets]
        sql.execute(
            _COUNT_FOR_AUTHOR,
            id=self._author_id,
            tweets=[tweet.id for tweet in tweets],
            change=change * (len(chosen) - chosen.count(Audience.MENTIONED)),
            followers_only=change * chosen.count(Audience.FOLLOWERS),
        )
        # Everyone sees a tweet's counts, so they include only what everyone may see.
        counted = [pair for t in tweets if t.audience not in RESTRICTED for pair in _counted_in(t)]
        counters.add(counted, change)
        return {tweet_id for tweet_id, _ in counted}


@contextmanager
def locked(author_id: int) -> Iterator[AuthorRows]:
    """A transaction in which nobody else posts or deletes for this author."""
    with transaction.atomic():
        (row,) = sql.rows(_LOCK_AUTHOR, id=author_id)
        author = _Author(*row)
        shards.confirm(author.is_sharded)
        if author.is_sharded:
            layout.lock_author(author_id)
        yield AuthorRows(author_id, author)


def _moderate(tweet: Tweet, **flag: bool) -> bool:
    changed = Tweet.objects.filter(id=tweet.id).exclude(**flag).update(**flag) > 0
    if changed and tweet.deleted_at is None:
        revisions.add(tweet)
    outbox.emit(_event(TweetModerated, tweet), is_repeat=not changed)
    return changed


def _event(kind: type[TweetChanged], tweet: Tweet, **more: Any) -> TweetChanged:
    return kind(
        tweet_id=tweet.id,
        author_id=tweet.author_id,
        counted_in=tuple(dict(_counted_in(tweet))),
        is_retweet=tweet.retweet_of_id is not None,
        **more,
    )


def _counted_in(tweet: Tweet | Links) -> list[tuple[int, str]]:
    """Each tweet that this one answers, quotes or retweets, with the name of that counter."""
    links = {
        "replies": tweet.reply_to_id,
        "quotes": tweet.quote_of_id,
        "retweets": tweet.retweet_of_id,
    }
    return [(tweet_id, counter) for counter, tweet_id in links.items() if tweet_id is not None]
