from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from idgen.models import SnowflakeModel


class Type(models.TextChoices):
    IMAGE = "image"
    GIF = "gif"
    VIDEO = "video"


class State(models.TextChoices):
    PROCESSING = "processing"
    READY = "ready"
    FAILED = "failed"


class Use(models.TextChoices):
    UNUSED = "unused"
    TWEET = "tweet"
    SCHEDULED = "scheduled"  # Kept for a tweet that is still to come.
    HISTORY = "history"  # Only in versions of its tweet that an edit has replaced.
    AVATAR = "avatar"
    HEADER = "header"
    DISCARDED = "discarded"  # Gone for every reader. A worker removes the files, then the row.


class Attachment(SnowflakeModel):
    """An upload. Its row is written before its files and deleted after, so none is orphaned."""

    # Plain ids, because accounts and tweets are layers above.
    owner_id = models.BigIntegerField()
    tweet_id = models.BigIntegerField(null=True)
    position = models.SmallIntegerField(default=0)
    use = models.TextField(choices=Use, default=Use.UNUSED)
    type = models.TextField(choices=Type)
    state = models.TextField(choices=State, default=State.PROCESSING)
    error = models.TextField(blank=True)
    # Names in the storage. `source` is a video as it came, which is never served.
    file = models.TextField(unique=True)
    preview = models.TextField(unique=True)
    source = models.TextField(blank=True)
    width = models.IntegerField()
    height = models.IntegerField()
    duration_ms = models.IntegerField(null=True)
    alt_text = models.TextField(blank=True)
    blurhash = models.TextField(blank=True, default="", db_default="")
    # The point to keep in view when cropping: each from -1 to 1, with y pointing up.
    focus_x = models.FloatField(null=True)
    focus_y = models.FloatField(null=True)
    # Kept from a deleted tweet, so it does not count against the limit on unused uploads.
    was_posted = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [
            models.Index(fields=["owner_id", "use", "id"], name="attachment_by_owner"),
            models.Index(
                fields=["tweet_id"], condition=Q(tweet_id__isnull=False), name="attachment_by_tweet"
            ),
            models.Index(
                fields=["created_at"], condition=Q(use="unused"), name="attachment_unused"
            ),
        ]
