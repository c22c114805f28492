"""Telling a poll's author and its voters that it has ended."""

from notifications import delivery
from notifications.models import Type
from tweets.polls import voting
from tweets.polls.events import PollEnded
from tweets.store import lookups

BATCH = 50  # Each is a transaction of its own.


def poll_ended(event: PollEnded) -> PollEnded | None:
    tweet_id, after = event.tweet_id, event.after_user_id
    if (poll := voting.settled(tweet_id)) is None:
        return None
    author_id = lookups.author_ids([tweet_id])[tweet_id]
    voter_ids = voting.voter_ids(tweet_id, poll, after=after, count=BATCH)
    for user_id in voter_ids if after else [author_id, *voter_ids]:
        with delivery.locked(user_id) as recipient:
            if lookups.lock_if_live(tweet_id):
                recipient.give(Type.POLL, author_id, tweet_id)
    if len(voter_ids) < BATCH:
        return None
    return PollEnded(tweet_id=tweet_id, after_user_id=voter_ids[-1])
