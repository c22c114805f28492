"""Hydration: loading tweets by id, dropping the hidden ones, and adding what is shown with each."""

from collections.abc import Callable, Sequence

import msgspec
from django.utils.functional import cached_property
from msgspec.structs import replace

from accounts.access import with_blocks_among
from accounts.cache import PROFILES, Profile, Viewer
from accounts.preferences.cache import Preferences, preferences_of
from core.cache import records
from core.errors import not_found
from tweets import visibility
from tweets.cache import MARKS, TWEETS, CachedTweet, Marks, marks_among
from tweets.filtering import Filters, Match
from tweets.polls import showing
from tweets.polls.showing import ShownPoll

_NO_MARKS = Marks(frozenset(), frozenset(), frozenset(), floor=0)


class Gone(msgspec.Struct, frozen=True, gc=False):
    """Stands for a tweet that the viewer may not see."""

    id: int
    # Told only of a quoted tweet.
    is_deleted: bool = False
    is_revoked: bool = False


class ShownTweet(msgspec.Struct, frozen=True, gc=False):
    """A tweet that has passed the visibility rule, with all that is displayed with it."""

    tweet: CachedTweet
    author: Profile
    liked: bool
    retweeted: bool
    bookmarked: bool
    original: "ShownTweet | None" = None
    # Not filled in for a tweet that is itself shown as a quote.
    quoted: "ShownTweet | Gone | None" = None
    poll: ShownPoll | None = None
    # The viewer's filters that it matches, in whatever context. A retweet has its original's.
    filtered: tuple[Match, ...] = ()
    muted: bool = False  # Whether the viewer has muted its conversation.


class Hydrator:
    """Loads candidates for one viewer, in as many batches as a page turns out to need."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer
        self._tweets: dict[int, CachedTweet] = {}
        self._authors: dict[int, Profile] = {}
        self._polls: dict[int, ShownPoll] = {}
        self._marks = None if viewer.id else _NO_MARKS

    def visible(
        self, ids: Sequence[int], wanted: Callable[[CachedTweet], bool] | None = None
    ) -> list[CachedTweet]:
        """Those of `ids` that the viewer may see and that are `wanted`. Two round trips."""
        tweets, authors, may_see = self._tweets, self._authors, visibility.may_see
        tweets.update(TWEETS.get_many(ids))
        found = [tweet for tweet in map(tweets.get, ids) if tweet and not tweet.is_deleted]
        if wanted:
            found = list(filter(wanted, found))
        self._load_related(found)
        viewer = self.viewer
        return [tweet for tweet in found if may_see(viewer, tweet.id, tweets, authors)]

    def show(self, tweets: Sequence[CachedTweet]) -> list[ShownTweet]:
        """Add authors, originals, quotes and the viewer's marks to tweets from `visible`."""
        marks = self._marks or _NO_MARKS
        if marks.floor:
            ids = {t.original_id for t in tweets} | {t.quotes.id for t in tweets if t.quotes}
            if ids and min(ids) < marks.floor:
                marks = marks_among(self.viewer.id, ids)
        shown = [self._shown(tweet, marks) for tweet in tweets]
        if self.viewer.preferences_version and shown:
            preferences = self.preferences
            if preferences.filters or preferences.muted_conversations:
                return list(map(self._with_preferences, shown))
        return shown

    def author_of(self, tweet: CachedTweet) -> Profile:
        """Of a tweet from `visible`."""
        return self._authors[tweet.author_id]

    @cached_property
    def preferences(self) -> Preferences:
        return preferences_of(self.viewer)

    @cached_property
    def _filters(self) -> Filters:
        return Filters(self.preferences.filters)

    def _with_preferences(self, shown: ShownTweet) -> ShownTweet:
        tweet, quoted = shown.tweet, shown.quoted
        if shown.original:
            original = self._with_preferences(shown.original)
            return replace(
                shown, original=original, filtered=original.filtered, muted=original.muted
            )
        return replace(
            shown,
            quoted=self._with_preferences(quoted) if isinstance(quoted, ShownTweet) else quoted,
            filtered=self._filters.matching(tweet),
            muted=tweet.conversation_id in self.preferences.muted_conversations,
        )

    def _load_related(self, tweets: Sequence[CachedTweet]) -> None:
        links = [tweet.retweet_of for tweet in tweets if tweet.retweet_of]
        links += [tweet.quotes for tweet in tweets if tweet.quotes]
        author_ids = {tweet.author_id for tweet in tweets}
        author_ids.update([link.author_id for link in links])
        linked = TWEETS.batch({link.id for link in links}.difference(self._tweets))
        authors = PROFILES.batch(author_ids.difference(self._authors))
        marks = MARKS.batch([self.viewer.id] if self._marks is None else [])
        records.fetch(linked, authors, marks)
        self._tweets.update(linked)
        self._authors.update(authors)
        self.viewer = with_blocks_among(self.viewer, author_ids)
        self._marks = marks.get(self.viewer.id, self._marks)

    def _poll_of(self, tweet: CachedTweet) -> ShownPoll:
        """The first poll loads the viewer's votes in all, so a page without one pays nothing."""
        if tweet.id not in self._polls:
            new = [each for each in self._tweets.values() if each.id not in self._polls]
            self._polls |= showing.of_tweets(self.viewer.id, [*new, tweet])
        return self._polls[tweet.id]

    def _may_see(self, tweet_id: int) -> bool:
        return visibility.may_see(self.viewer, tweet_id, self._tweets, self._authors)

    def _shown(self, tweet: CachedTweet, marks: Marks, *, as_quote: bool = False) -> ShownTweet:
        original = None
        quoted: ShownTweet | Gone | None = None
        if tweet.retweet_of:
            original = self._shown(self._tweets[tweet.retweet_of.id], marks)
        elif tweet.quotes and tweet.is_quote_revoked:
            quoted = Gone(tweet.quotes.id, is_revoked=True)
        elif tweet.quotes and not as_quote:
            if self._may_see(tweet.quotes.id):
                quoted = self._shown(self._tweets[tweet.quotes.id], marks, as_quote=True)
            else:
                hidden = self._tweets.get(tweet.quotes.id)
                quoted = Gone(tweet.quotes.id, is_deleted=hidden is None or hidden.is_deleted)
        marked_id = tweet.original_id
        return ShownTweet(
            tweet,
            self._authors[tweet.author_id],
            liked=marked_id in marks.liked,
            retweeted=marked_id in marks.retweeted,
            bookmarked=marked_id in marks.bookmarked,
            original=original,
            quoted=quoted,
            poll=self._poll_of(tweet) if tweet.poll else None,
        )


class Preloaded(Hydrator):
    """For showing the same tweets to many viewers. The caller loads them, and all they link to."""

    def __init__(
        self,
        viewer: Viewer,
        marks: Marks,
        tweets: dict[int, CachedTweet],
        authors: dict[int, Profile],
    ) -> None:
        super().__init__(viewer)
        self._marks, self._tweets, self._authors = marks, tweets, authors


def hydrate(viewer: Viewer, ids: Sequence[int]) -> list[ShownTweet]:
    """Those of `ids` that the viewer may see, in the same order."""
    hydrator = Hydrator(viewer)
    return hydrator.show(hydrator.visible(ids))


def visible_tweet(viewer: Viewer, tweet_id: int) -> ShownTweet:
    for shown in hydrate(viewer, [tweet_id]):
        return shown
    raise not_found("tweet")


def visible_original(viewer: Viewer, tweet_id: int) -> ShownTweet:
    """A retweet's id stands for its original."""
    shown = visible_tweet(viewer, tweet_id)
    return shown.original or shown


def tweet_or_gone(viewer: Viewer, tweet_id: int) -> ShownTweet | Gone:
    return next(iter(hydrate(viewer, [tweet_id])), Gone(tweet_id))


def after_reaction(viewer: Viewer, tweet_id: int, changed: bool) -> ShownTweet | Gone:
    """The answer to a like, a retweet, a bookmark or its undoing: the original, as it is now."""
    for shown in hydrate(viewer, [tweet_id]):
        return shown.original or shown
    # Otherwise undoing a like that was never made would reveal what a hidden retweet shows.
    if (tweet := TWEETS.get(tweet_id)) and (changed or tweet.author_id == viewer.id):
        return tweet_or_gone(viewer, tweet.original_id)
    return Gone(tweet_id)


def public_part(shown: ShownTweet) -> ShownTweet | Gone:
    """For a token that may write but not read: without what is hidden from the public."""
    if not visibility.is_for_everyone(shown.tweet, shown.author):
        return Gone(shown.tweet.id)
    if shown.original:
        original = public_part(shown.original)
        if isinstance(original, Gone):
            return Gone(shown.tweet.id)
        return msgspec.structs.replace(shown, original=original)
    if isinstance(shown.quoted, ShownTweet):
        return msgspec.structs.replace(shown, quoted=public_part(shown.quoted))
    return shown


def original_id(tweet_id: int) -> int:
    """Checks no visibility, because undoing must work on a tweet that has become hidden."""
    tweet = TWEETS.get(tweet_id)
    if tweet is None:
        raise not_found("tweet")
    return tweet.original_id
