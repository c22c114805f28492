"""Some changes, with the tweets and authors that they concern, loaded once for all readers."""

from collections.abc import Sequence

from msgspec.structs import replace

from accounts.cache import PROFILES
from core.text.words import fold
from streaming.changes import Change, Posted, Revised
from tweets.cache import TWEETS, CachedTweet
from tweets.html import spans_of
from tweets.store import hashtags, revisions

# A tweet with this many retweets and quotes is taken to be in every home.
WIDELY_SHARED = 200


class Batch:
    def __init__(self, changes: Sequence[Change]) -> None:
        self.changes = changes
        self.tweets: dict[int, CachedTweet] = {}
        posted = [each.id for each in changes if isinstance(each, Posted)]
        revised = [each for each in changes if isinstance(each, Revised)]
        self._load([*posted, *(each.tweet_id for each in revised)])
        new = [self.tweets[each] for each in posted]
        self.tags = {t.id: {fold(tag.text) for tag in spans_of(t.entities).hashtags} for t in new}
        self.tag_keys = {i: set(map(hashtags.key, tags)) for i, tags in self.tags.items()}

        originals = {each.retweet_of.id for each in new if each.retweet_of}
        shares = revisions.shares(originals | {each.tweet_id for each in revised}, WIDELY_SHARED)
        few = {tweet_id: ids for tweet_id, ids in shares.items() if len(ids) < WIDELY_SHARED}
        self._load([each for ids in few.values() for each in ids])
        # By the tweet that they retweet or quote. One that is widely shared has no entry.
        self.shares = {key: [self.tweets[each] for each in ids] for key, ids in few.items()}
        self.authors = PROFILES.get_many({each.author_id for each in self.tweets.values()})

        # Who is told of a delete is decided as if the tweet were still there.
        self.undeleted = self.tweets.copy()
        for each in revised:
            if (tweet := self.tweets[each.tweet_id]).is_deleted:
                mentioned = tuple(each.mentioned)
                self.undeleted[tweet.id] = replace(tweet, is_deleted=False, mentioned=mentioned)

    def _load(self, ids: Sequence[int]) -> None:
        """With the tweets that they retweet or quote."""
        loaded = TWEETS.from_postgres(set(ids).difference(self.tweets))
        self.tweets.update(loaded)
        links = [link for each in loaded.values() for link in (each.retweet_of, each.quotes)]
        self.tweets.update(TWEETS.from_postgres({n.id for n in links if n}.difference(self.tweets)))


def addressees(tweet: CachedTweet, change: Revised) -> set[int]:
    """Those who may have been notified of the tweet."""
    linked = [link.author_id for link in (tweet.reply_to, tweet.quotes) if link]
    return set() if tweet.retweet_of else {*change.mentioned, *linked} - {tweet.author_id}
