from outbox import Event


class TweetChanged(Event, frozen=True):
    tweet_id: int
    author_id: int
    # The tweets that it answers, quotes or retweets, whose counts change with it.
    counted_in: tuple[int, ...]
    is_retweet: bool


class TweetPosted(TweetChanged, frozen=True):
    # How far fan-out has got through the author's followers.
    after_follow_id: int = 0
    # Whether the author was a celebrity when posting, so that there is no fan-out. Deciding later
    # would lose a tweet from just before they became one, which polls have passed without merging.
    is_merged: bool = False
    # Whether its fan-out takes long enough to hold up others. See `outbox.relay`.
    is_large: bool = False
    has_mentions: bool = True  # Release 1 does not say.
    is_mentioned_only: bool = False  # Such a tweet goes into no window.
    tags: tuple[int, ...] = ()  # The keys of the hashtags whose windows it goes into.
    has_subscribers: bool = False  # Whether anyone asks to be notified of the author's posts.

    may_hide = False


class TweetEdited(TweetChanged, frozen=True):
    edit_id: int  # A Snowflake of the edit's time.
    has_mentions: bool
    tags: tuple[int, ...]  # As in `TweetPosted`.
    after_share_id: int = 0  # How far the notices to those who shared it have got.


class TweetDeleted(TweetChanged, frozen=True):
    pass


class TweetModerated(TweetChanged, frozen=True):
    """Taken down or marked sensitive, or no longer so."""


class QuotingChanged(TweetChanged, frozen=True):
    """Its quote policy has changed, or the author whom it quotes has revoked the quote."""


class LikeChanged(Event, frozen=True):
    tweet_id: int
    user_id: int

    may_hide = False


class BookmarksChanged(Event, frozen=True):
    user_id: int

    may_hide = False
