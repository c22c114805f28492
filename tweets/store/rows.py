"""Adding and removing an author's tweet rows, with the counts and events that go with them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

import outbox
from accounts.models import Delivery
from attachments import removal, uses
from core import sql
from core.errors import unavailable
from idgen import Snowflake, next_id
from tweets.events import TweetChanged, TweetDeleted, TweetModerated, TweetPosted
from tweets.models import Tweet
from tweets.store import counters

# How far a web server's clock may run behind Postgres's. Polling allows for this much.
MAX_CLOCK_SKEW = timedelta(seconds=1)

_LOCK_AUTHOR = "SELECT now(), delivery FROM accounts_user WHERE id = %(id)s FOR NO KEY UPDATE"
_COUNT_FOR_AUTHOR = """
    UPDATE accounts_user
    SET tweet_count = tweet_count + %(change)s, pinned_tweet_id = nullif(pinned_tweet_id, %(tweet)s)
    WHERE id = %(id)s
"""


class AuthorRows:
    """One author's tweets, while `locked` holds them."""

    def __init__(self, author_id: int, began_at: datetime, delivery: int) -> None:
        self._author_id = author_id
        self._began_at = began_at
        self._is_celebrity = delivery == Delivery.CELEBRITY

    def insert(
        self, *, conversation_id: int | None = None, media_ids: Sequence[int] = (), **fields: Any
    ) -> Tweet:
        # Drawn under the lock, so that `outbox.progress` already sees this transaction.
        tweet_id = next_id()
        created_at = Snowflake.from_int(tweet_id).time
        if created_at < self._began_at - MAX_CLOCK_SKEW:
            raise unavailable("This server's clock is behind its database's.")
        tweet = Tweet.objects.create(
            id=tweet_id,
            author_id=self._author_id,
            created_at=created_at,
            conversation_id=conversation_id or tweet_id,
            **fields,
        )
        if media_ids:
            uses.attach(self._author_id, media_ids, tweet_id)
        self._count(tweet, +1)
        self.announce(tweet)
        return tweet

    def erase(self, tweet: Tweet) -> None:
        if tweet.deleted_at is None:
            tweet.deleted_at = timezone.now()
            tweet.text, tweet.content_warning, tweet.entities = "", "", None
            tweet.save(update_fields=["deleted_at", "text", "content_warning", "entities"])
            if tweet.retweet_of_id is None:
                removal.discard_of_tweet(tweet.id)
            if not tweet.taken_down:
                self._count(tweet, -1)
        self.announce(tweet)

    def set_taken_down(self, tweet_id: int, taken_down: bool) -> None:
        """A tweet that is taken down is counted nowhere, and loses its pin."""
        tweet = Tweet.objects.get(id=tweet_id, author_id=self._author_id)
        if tweet.taken_down != taken_down and tweet.deleted_at is None:
            self._count(tweet, -1 if taken_down else +1)
        Tweet.objects.filter(id=tweet_id).update(taken_down=taken_down)
        _emit(TweetModerated, tweet)

    def set_marked_sensitive(self, tweet_id: int, marked: bool) -> None:
        tweet = Tweet.objects.get(id=tweet_id, author_id=self._author_id)
        Tweet.objects.filter(id=tweet_id).update(marked_sensitive=marked)
        _emit(TweetModerated, tweet)

    def announce(self, tweet: Tweet) -> None:
        """Also for a repeated request, as the first may have died before it reached the cache."""
        if tweet.deleted_at:
            _emit(TweetDeleted, tweet)
        else:
            _emit(TweetPosted, tweet, is_merged=self._is_celebrity)

    def _count(self, tweet: Tweet, change: int) -> None:
        sql.execute(_COUNT_FOR_AUTHOR, id=self._author_id, tweet=tweet.id, change=change)
        for tweet_id, names in sorted(_counted_in(tweet).items()):
            counters.add(tweet_id, **dict.fromkeys(names, change))


@contextmanager
def locked(author_id: int) -> Iterator[AuthorRows]:
    """A transaction in which nobody else posts or deletes for this author."""
    with transaction.atomic():
        ((began_at, delivery),) = sql.rows(_LOCK_AUTHOR, id=author_id)
        yield AuthorRows(author_id, began_at, delivery)


def _emit(kind: type[TweetChanged], tweet: Tweet, **more: bool) -> None:
    outbox.emit(
        kind(
            tweet_id=tweet.id,
            author_id=tweet.author_id,
            counted_in=tuple(_counted_in(tweet)),
            is_retweet=tweet.retweet_of_id is not None,
            **more,
        )
    )


def _counted_in(tweet: Tweet) -> dict[int, list[str]]:
    links = {
        "replies": tweet.reply_to_id,
        "quotes": tweet.quote_of_id,
        "retweets": tweet.retweet_of_id,
    }
    counted = defaultdict(list)
    for name, tweet_id in links.items():
        if tweet_id is not None:
            counted[tweet_id].append(name)
    return counted
