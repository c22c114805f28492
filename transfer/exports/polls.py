"""An account's polls and votes, as the records of its export."""

from collections.abc import Iterator, Sequence
from typing import Any

from tweets.cache import TWEETS
from tweets.links import tweet_url
from tweets.models import PollVote, Tweet
from tweets.polls import showing

PAGE = 500


def of_tweets(tweets: Sequence[Tweet]) -> dict[int, dict[str, Any]]:
    """By the id of the tweet. Totals that are hidden are hidden from their author too."""
    cached = TWEETS.get_many(tweet.id for tweet in tweets if tweet.poll)
    return {
        tweet_id: {
            "options": [{"text": each.text, "vote_count": each.votes} for each in poll.options],
            "multiple": poll.multiple,
            "expires_at": poll.expires_at,
            "voter_count": poll.voters,
        }
        for tweet_id, poll in showing.of_tweets(0, cached.values()).items()
    }


def votes(user_id: int) -> Iterator[dict[str, Any]]:
    """They hold no options, because a poll's author may delete it later."""
    own, after = PollVote.objects.filter(user_id=user_id).order_by("tweet_id"), 0
    while page := list(own.filter(tweet_id__gt=after)[:PAGE]):
        after = page[-1].tweet_id
        for vote in page:
            yield {
                "id": str(vote.tweet_id),
                "url": tweet_url(vote.tweet_id),
                "choices": vote.choices,
            }
