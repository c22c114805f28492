from django.db import models
from django.db.models.functions import Now


class Type(models.TextChoices):
    TWEET_CREATED = "tweet.created"
    TWEET_EDITED = "tweet.edited"
    TWEET_DELETED = "tweet.deleted"
    LIKE_CREATED = "like.created"
    LIKE_DELETED = "like.deleted"
    FOLLOW_CREATED = "follow.created"
    FOLLOW_DELETED = "follow.deleted"
    USER_CREATED = "user.created"
    USER_DELETED = "user.deleted"
    REPORT_CREATED = "report.created"


class Happening(models.Model):
    type = models.TextField()
    data = models.JSONField()  # Only ids, as strings, so that a delete leaves no text here.
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        abstract = True


class Pending(Happening):
    """An event as its write's transaction stores it. See `eventfeed.reading`."""


class Entry(Happening):
    """An event that has its place in the feed."""

    id = models.BigIntegerField(primary_key=True)


class Extent(models.Model):
    """The one row that says which ids the feed covers. Whoever numbers events locks it."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    # The feed has every event above this. A reader from further back has missed some.
    floor = models.BigIntegerField()
    last = models.BigIntegerField()
