"""Telling those who have retweeted or quoted a tweet that it has been edited."""

from msgspec.structs import replace

from notifications import delivery
from notifications.models import Type
from tweets.events import TweetEdited
from tweets.store import lookups

SHARES_A_JOB = 50  # Each is a transaction.


def tell_sharers(event: TweetEdited) -> TweetEdited | None:
    """One batch. A later edit's notification takes the place of an earlier one's."""
    shares = lookups.shares_of(event.tweet_id, event.after_share_id, SHARES_A_JOB)
    for share in shares:
        if share.author_id == event.author_id or share.id > event.edit_id:
            continue
        # Someone who quoted it is shown their quote, which shows the edited tweet.
        kind, shown_id = (
            (Type.EDIT, event.tweet_id) if share.retweet_of_id else (Type.QUOTED_EDIT, share.id)
        )
        with delivery.locked(share.author_id) as recipient:
            if lookups.lock_if_live(shown_id):
                recipient.give_again(kind, event.author_id, shown_id, since_id=event.edit_id)
    return replace(event, after_share_id=shares[-1].id) if len(shares) == SHARES_A_JOB else None
