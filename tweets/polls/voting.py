"""Votes. Their counts are spread over several rows, so that a popular poll has no hot row."""

import random
from collections.abc import Collection

from django.db import transaction

import outbox
from accounts.cache import Viewer
from accounts.events import AccountDeleted
from core import sql
from core.errors import Code, Problem, invalid, not_found
from tweets import hydration
from tweets.models import PollTally, PollVote
from tweets.polls import definition
from tweets.polls.definition import VOTERS, Poll
from tweets.polls.events import VoteChanged, VotesVoided
from tweets.store import lookups
from tweets.store.counters import SHARDS

VOTES_A_BATCH = 50  # Of a deleted account: each is a transaction of its own.
VOIDED_A_BATCH = 5000
# Refusals use Mastodon's words where those are true, because apps look for them.
ALREADY_VOTED = "You have already voted on this poll."

_LOCK = "SELECT pg_advisory_xact_lock{}(hashtextextended('poll', %(tweet)s))"
_CAST = sql.Prepared("""
    INSERT INTO tweets_pollvote (tweet_id, round, user_id, choices)
    VALUES (%(tweet)s, %(round)s, %(user)s, %(choices)s) ON CONFLICT DO NOTHING
""")
# In order, so that two transactions cannot deadlock.
_TALLY = sql.Prepared("""
    INSERT INTO tweets_polltally AS mine (tweet_id, round, shard, choice, votes)
    SELECT %(tweet)s, %(round)s, %(shard)s, choice, %(change)s
    FROM unnest(%(choices)s::smallint[]) choice ORDER BY choice
    ON CONFLICT (tweet_id, round, shard, choice) DO UPDATE SET votes = mine.votes + excluded.votes
""")
_VOID = """
    DELETE FROM tweets_pollvote WHERE tweet_id = %(tweet)s AND (round, user_id) IN (
        SELECT round, user_id FROM tweets_pollvote
        WHERE tweet_id = %(tweet)s AND round < %(round)s LIMIT %(batch)s
    )
"""


def vote(actor: Viewer, tweet_id: int, choices: Collection[int]) -> bool:
    """False if the actor has cast this same vote already. A vote cannot be changed."""
    tweet = hydration.visible_original(actor, tweet_id).tweet
    chosen = sorted(set(choices))
    with transaction.atomic():
        poll = _hold(tweet.id)
        if poll is None:
            raise not_found("poll")
        _check_choices(poll, chosen)
        if tweet.author_id == actor.id:
            raise invalid("choices", "You cannot vote in your own poll.", code=Code.SELF_TARGET)
        is_open = not poll.has_ended
        is_new = is_open and bool(
            sql.execute(_CAST, tweet=tweet.id, round=poll.round, user=actor.id, choices=chosen)
        )
        if is_new:
            _tally(tweet.id, poll.round, chosen, +1)
        else:
            own = PollVote.objects.filter(tweet_id=tweet.id, round=poll.round, user_id=actor.id)
            if own.values_list("choices", flat=True).first() != chosen:
                detail = ALREADY_VOTED if is_open else "The poll has already ended."
                raise Problem(Code.WRONG_STATE, detail)
        event = VoteChanged(tweet_id=tweet.id, round=poll.round, user_id=actor.id)
        outbox.emit(event, is_repeat=not is_new)
    return is_new


def settled(tweet_id: int) -> Poll | None:
    """The tweet's poll, once the votes that are being cast have committed."""
    with transaction.atomic():
        sql.execute(_LOCK.format(""), tweet=tweet_id)
        return _poll_of(tweet_id)


def voter_ids(tweet_id: int, poll: Poll, *, after: int, count: int) -> list[int]:
    votes = PollVote.objects.filter(tweet_id=tweet_id, round=poll.round, user_id__gt=after)
    return list(votes.order_by("user_id").values_list("user_id", flat=True)[:count])


def erase_voided(event: VotesVoided) -> VotesVoided | None:
    """One batch of the votes that no longer count, and at last their tallies."""
    tallies = PollTally.objects.filter(tweet_id=event.tweet_id)
    settled(event.tweet_id)
    # Read before the poll, so that one which an edit adds meanwhile has a higher round.
    highest = max(tallies.values_list("round", flat=True), default=0)
    poll = _poll_of(event.tweet_id)
    below = poll.round if poll else highest + 1
    if sql.execute(_VOID, tweet=event.tweet_id, round=below, batch=VOIDED_A_BATCH):
        return event
    tallies.filter(round__lt=below).delete()
    return None


def erase_votes(event: AccountDeleted) -> AccountDeleted | None:
    """One batch of a deleted account's votes, which are taken off the counts."""
    votes = list(PollVote.objects.filter(user_id=event.user_id)[:VOTES_A_BATCH])
    for each in votes:
        with transaction.atomic():
            poll = _hold(each.tweet_id)
            is_deleted, _ = PollVote.objects.filter(pk=each.pk).delete()
            if is_deleted and poll and poll.round == each.round:
                _tally(each.tweet_id, each.round, each.choices, -1)
            outbox.emit(VoteChanged(tweet_id=each.tweet_id, round=each.round, user_id=each.user_id))
    return event if votes else None


def _hold(tweet_id: int) -> Poll | None:
    """Voters share this lock, so none waits for another. `settled` waits for them all."""
    sql.execute(_LOCK.format("_shared"), tweet=tweet_id)
    return _poll_of(tweet_id)


def _poll_of(tweet_id: int) -> Poll | None:
    tweet = lookups.get_live(tweet_id)
    return definition.from_stored(tweet.poll) if tweet and tweet.poll else None


def _check_choices(poll: Poll, chosen: list[int]) -> None:
    if not chosen or chosen[0] < 0 or chosen[-1] >= len(poll.options):
        advice = f"Choose by index, from 0 to {len(poll.options) - 1}."
        raise invalid("choices", f"The chosen vote option does not exist. {advice}")
    if len(chosen) > 1 and not poll.multiple:
        raise invalid("choices", "This poll takes one choice.")


def _tally(tweet_id: int, round_number: int, choices: list[int], change: int) -> None:
    sql.execute(
        _TALLY,
        tweet=tweet_id,
        round=round_number,
        shard=random.randrange(SHARDS),
        choices=[VOTERS, *choices],
        change=change,
    )
