from django.db import models
from django.db.models.functions import Now


class BlockedTerm(models.Model):
    """A word, phrase or link domain that may not be posted. See `blocklist.terms`."""

    class Kind(models.TextChoices):
        WORD = "word", "Word or phrase"
        DOMAIN = "domain", "Link domain"

    kind = models.TextField(choices=Kind)
    text = models.TextField()
    key = models.TextField()  # The same for two entries that mean the same.
    head = models.TextField()  # The first word of `key`, by which release 1 finds the entry.
    # What a text must have for the entry to be tried on it. Empty if release 1 made the entry.
    anchor = models.TextField(db_default="")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "tweets_blockedterm"
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="blocked_term_unique")]
        indexes = [
            models.Index(fields=["head"], name="blocked_term_by_head"),
            models.Index(fields=["anchor"], name="blocked_term_by_anchor"),
        ]
