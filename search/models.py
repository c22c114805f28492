from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models


class Entry(models.Model):
    """A tweet in the Postgres engine. All of it can be made again by `twite reindex`."""

    # Not a foreign key: nothing in the index may stand in the way of a write to the tweets.
    tweet_id = models.BigIntegerField(primary_key=True)
    posted_ms = models.BigIntegerField()
    lexemes = SearchVectorField()
    # The words in order, for phrases. A tsvector's positions run out in a long imported tweet.
    wording = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["posted_ms", "tweet_id"], name="entry_by_time"),
            # Every search reads the whole pending list, so it is kept short (in kB).
            GinIndex(fields=["lexemes"], name="entry_by_lexeme", gin_pending_list_limit=512),
        ]


class Reindexing(models.Model):
    """One row, while a reindex is unfinished."""

    done_from_id = models.BigIntegerField()


class Refolding(models.Model):
    """`search.refolding` has been queued for what release 1 indexed up to this time."""

    seen_at = models.DateTimeField(primary_key=True)
