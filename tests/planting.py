"""Tweets written straight into Postgres, past the services."""

from core import shards
from tweets.models import Tweet
from tweets.store import layout


def insert(tweets):
    """Takes unsaved `Tweet`s, and returns them."""
    rows = Tweet.objects.bulk_create(tweets, batch_size=1000)  # Or it idles for too long.
    if shards.are_on():
        for author_id in {row.author_id for row in rows}:
            layout.lock_author(author_id)
            layout.add_copies(author_id, [vars(row) for row in rows if row.author_id == author_id])
    return rows
