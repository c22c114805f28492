from outbox import Event


class VoteChanged(Event, frozen=True):
    tweet_id: int
    round: int
    user_id: int

    may_hide = False


class VotesVoided(Event, frozen=True):
    """The tweet is deleted, or an edit has removed its poll or started a new round."""

    tweet_id: int


class PollEnded(Event, frozen=True):
    tweet_id: int
    after_user_id: int = 0  # How far the notices to its voters have got.
