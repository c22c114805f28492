"""A poll as one viewer sees it now."""

from collections.abc import Collection, Iterable

import msgspec

from core import sql
from core.cache import records
from core.cache.records import Records
from core.times import rfc3339
from tweets.cache import TWEETS, CachedTweet
from tweets.polls.definition import Poll
from tweets.polls.events import VoteChanged

_BALLOTS = """
    SELECT key, coalesce(choices, '{}')
    FROM unnest(%(keys)s::text[], %(tweets)s::bigint[], %(rounds)s::int[], %(users)s::bigint[])
        wanted(key, tweet_id, round, user_id)
    LEFT JOIN tweets_pollvote USING (tweet_id, round, user_id)
"""


class Ballot(msgspec.Struct, frozen=True, array_like=True, gc=False):
    choices: tuple[int, ...]  # Empty for no vote, so that this is cached too.


class Option(msgspec.Struct, frozen=True, gc=False):
    text: str
    votes: int | None  # None while the totals are hidden.
    percent: int | None  # Of the voters.


class ShownPoll(msgspec.Struct, frozen=True, gc=False):
    """It says whether the poll has ended, so JSON that is cached by it needs no event then."""

    options: tuple[Option, ...]
    multiple: bool
    expires_at: str
    expired: bool
    votes: int
    voters: int
    own_votes: tuple[int, ...]


def _load_ballots(keys: Collection[str]) -> dict[str, Ballot]:
    tweets, rounds, users = zip(*(map(int, key.split("/")) for key in keys), strict=True)
    rows = sql.rows(_BALLOTS, keys=list(keys), tweets=tweets, rounds=rounds, users=users)
    return {key: Ballot(tuple(choices)) for key, choices in rows}


BALLOTS = Records("ballot", Ballot, _load_ballots)


def of_tweets(viewer_id: int, tweets: Iterable[CachedTweet]) -> dict[int, ShownPoll]:
    """By the id of the tweet."""
    polls = {tweet.id: tweet.poll for tweet in tweets if tweet.poll}
    keys = {
        i: _key(i, poll.round, viewer_id) for i, poll in polls.items() if viewer_id and poll.voters
    }
    ballots = BALLOTS.get_many(keys.values())
    own = {tweet_id: ballots[key].choices for tweet_id, key in keys.items()}
    return {tweet_id: _shown(poll, own.get(tweet_id, ())) for tweet_id, poll in polls.items()}


def refresh_vote(event: VoteChanged) -> None:
    key = _key(event.tweet_id, event.round, event.user_id)
    records.refresh(TWEETS.batch([event.tweet_id]), BALLOTS.batch([key]))


def _shown(poll: Poll, own_votes: tuple[int, ...]) -> ShownPoll:
    expired = poll.has_ended
    options = tuple(
        Option(text, None, None)
        if poll.hide_totals and not expired
        else Option(text, votes, round(100 * votes / max(poll.voters, 1)))
        for text, votes in zip(poll.options, poll.counts, strict=True)
    )
    expires_at, votes = rfc3339(poll.expires_at), sum(poll.counts)
    return ShownPoll(options, poll.multiple, expires_at, expired, votes, poll.voters, own_votes)


def _key(tweet_id: int, round_number: int, user_id: int) -> str:
    return f"{tweet_id}/{round_number}/{user_id}"
