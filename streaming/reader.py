"""What one reader is told of a change. Each topic asks the rules of its own timeline."""

from collections.abc import Sequence

from django.utils.functional import cached_property

from accounts.audiences import Audience
from accounts.cache import Viewer
from core.errors import Problem
from core.paging.bounds import Bounds
from notifications import inbox
from notifications.inbox import ShownNotification
from notifications.models import Notification, State
from streaming.batch import Batch, addressees
from streaming.changes import Change, Notified, Posted, Revised, Upgraded
from streaming.events import Delete, Edit, Event, NewTweet, Reset
from streaming.topics import Kind, Topic
from timelines.feed import Feed
from timelines.home import Home
from timelines.lists import ListFeed
from tweets import visibility
from tweets.cache import CachedTweet, Marks
from tweets.conversations import reading as conversations
from tweets.hydration import Preloaded, ShownTweet
from tweets.store import hashtags


class Reader:
    def __init__(self, viewer: Viewer, marks: Marks, batch: Batch) -> None:
        self._viewer, self._batch = viewer, batch
        self._hydrator = Preloaded(viewer, marks, batch.tweets, batch.authors)
        self._feeds: dict[Topic, Feed | None] = {}
        self._told_of: set[tuple[Topic, int]] = set()  # Two revisions of a tweet say the same.

    def events(self, topic: Topic, change: Change, *, checks_repeats: bool) -> Sequence[Event]:
        if topic.kind is Kind.NOTIFICATIONS:
            found = self._notifications.get(change.id) if isinstance(change, Notified) else None
            return [found] if found else ()
        if isinstance(change, Posted):
            return self._posted(topic, self._batch.tweets[change.id], checks_repeats)
        if isinstance(change, Revised):
            return self._revised(topic, change)
        return [Reset()] if isinstance(change, Upgraded) else ()

    def may_be_repeat(self, topic: Topic, change: Change) -> bool:
        """Is it a retweet of something that the feed may show already? Settling that is slow."""
        tweet = self._batch.tweets[change.id] if isinstance(change, Posted) else None
        if not (tweet and tweet.retweet_of and (feed := self._feed(topic))):
            return False
        shares = self._batch.shares.get(tweet.original_id)
        if shares is None or feed.belongs(self._batch.tweets[tweet.original_id]):
            return True
        earlier = {each.author_id for each in shares if each.retweet_of and each.id < tweet.id}
        return bool(earlier) and not earlier.isdisjoint(feed.authors())

    def _posted(self, topic: Topic, tweet: CachedTweet, checks_repeats: bool) -> Sequence[Event]:
        batch = self._batch
        if not visibility.may_see(self._viewer, tweet.id, batch.tweets, batch.authors):
            return ()
        if topic.kind is Kind.CONVERSATIONS:
            conversation = conversations.containing(self._viewer, tweet.id)
            return [conversation] if conversation else ()
        if not self._belongs(topic, tweet) or (topic.kind is Kind.PUBLIC_MEDIA and not tweet.media):
            return ()
        if tweet.retweet_of and checks_repeats and self.may_be_repeat(topic, Posted(tweet.id)):
            feed = self._feed(topic)
            if feed and feed.drops_as_repeat(tweet.id):
                return ()
        return [NewTweet(self._shown(tweet))]

    def _revised(self, topic: Topic, change: Revised) -> Sequence[Event]:
        batch = self._batch
        tweet, is_deleted = (
            batch.undeleted[change.tweet_id],
            batch.tweets[change.tweet_id].is_deleted,
        )
        if (topic, tweet.id) in self._told_of or not self._would_see(tweet):
            return ()
        shares = batch.shares.get(tweet.id, ()) if self._feed(topic) else ()
        shown = [each for each in shares if self._belongs(topic, each) and self._would_see(each)]
        if not (shown or self._belongs(topic, tweet) or self._came_otherwise(topic, change)):
            return ()
        self._told_of.add((topic, tweet.id))
        if is_deleted:
            return [Delete(tweet.id), *(Delete(each.id) for each in shown if each.retweet_of)]
        return [Edit(self._shown(tweet))]

    def _belongs(self, topic: Topic, tweet: CachedTweet) -> bool:
        """Of a tweet that the reader may see. `streaming.audience` has matched its hashtags."""
        viewer, author = self._viewer, self._batch.authors[tweet.author_id]
        if tweet.audience is Audience.MENTIONED:
            is_welcome = visibility.belongs_in_conversations(viewer, author)
            return topic.kind is Kind.CONVERSATIONS and is_welcome
        if topic.kind in (Kind.HOME, Kind.LIST):
            feed = self._feed(topic)
            return feed is not None and feed.belongs(tweet)
        if visibility.is_muted(viewer, tweet):
            return False
        if topic.kind is Kind.TAG:
            return visibility.is_listed_by_tag(viewer, tweet, author)
        return visibility.is_listed_publicly(viewer, tweet, author)

    def _came_otherwise(self, topic: Topic, change: Revised) -> bool:
        """May the reader have the tweet by a wide share, a former hashtag or a notification?"""
        viewer, batch = self._viewer, self._batch
        tweet = batch.undeleted[change.tweet_id]
        if not self._feed(topic) or visibility.is_muted(viewer, tweet):
            return False
        if tweet.id not in batch.shares:
            return True
        if topic.kind is not Kind.HOME:
            return False
        had_tag = change.tags and not self._followed_tags.isdisjoint(change.tags)
        if had_tag and visibility.is_listed_publicly(viewer, tweet, batch.authors[tweet.author_id]):
            return True
        if viewer.id not in addressees(tweet, change):
            return False
        # A delete erases the notification, but tells only an id.
        told = Notification.objects.filter(
            actor_id=tweet.author_id, recipient_id=viewer.id, tweet=tweet.id, state=State.STANDING
        )
        return batch.tweets[tweet.id].is_deleted or told.exists()

    def _would_see(self, tweet: CachedTweet) -> bool:
        batch = self._batch
        return visibility.may_see(self._viewer, tweet.id, batch.undeleted, batch.authors)

    def _shown(self, tweet: CachedTweet) -> ShownTweet:
        return self._hydrator.show([tweet])[0]

    def _feed(self, topic: Topic) -> Feed | None:
        if topic not in self._feeds:
            self._feeds[topic] = _feed_of(self._viewer, topic)
        return self._feeds[topic]

    @cached_property
    def _followed_tags(self) -> set[int]:
        return set(map(hashtags.key, self._hydrator.preferences.tags))

    @cached_property
    def _notifications(self) -> dict[int, ShownNotification]:
        own = [each for each in self._batch.changes if isinstance(each, Notified)]
        ids = [each.id for each in own if each.recipient_id == self._viewer.id]
        # The limit leaves room for those in between that are not of this batch.
        bounds = Bounds(min(ids) - 1, max(ids) + 1, limit=inbox.MAX_UNREAD)
        return {each.id: each for each in inbox.page(self._viewer, bounds).items}


def _feed_of(viewer: Viewer, topic: Topic) -> Feed | None:
    if topic.kind is Kind.LIST:
        try:
            return ListFeed(viewer, topic.key)
        except Problem:  # The list has been deleted.
            return None
    return Home(viewer) if topic.kind is Kind.HOME else None
