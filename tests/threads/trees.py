"""Conversations written straight into Postgres, with ids as small as those from before 2010."""

from django.utils import timezone

from tests import planting
from tweets.models import Tweet


def plant(author, parents, *, deleted=(), by=None):
    """`parents` maps each reply's id to its parent's. The root is 1; `by` names other authors."""
    now = timezone.now()
    planting.insert(
        Tweet(
            id=tweet_id,
            author_id=(by or {}).get(tweet_id, author).id,
            created_at=now,
            conversation_id=1,
            reply_to_id=parent_id,
            deleted_at=now if tweet_id in deleted else None,
        )
        for tweet_id, parent_id in {1: None, **parents}.items()
    )


def chain(last):
    return {tweet_id: tweet_id - 1 for tweet_id in range(2, last + 1)}


def thread(tweet_id):
    return f"/v1/tweets/{tweet_id}/thread"


def outline(entries):
    """Ids, with a minus for a placeholder."""
    return [-int(e["id"]) if e.get("unavailable") else int(e["id"]) for e in entries]
