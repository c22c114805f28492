from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from idgen.models import SnowflakeModel


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNDOING = "undoing"
    UNDONE = "undone"
    EXPIRED = "expired"


class Phase(models.TextChoices):
    READING = "reading"
    PLANNING = "planning"
    IMPORTING = "importing"
    UNDOING = "undoing"


UNDER_WAY = (State.QUEUED, State.RUNNING)
ACTIVE = Q(state__in=[*UNDER_WAY, State.UNDOING])


class Job(SnowflakeModel):
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    state = models.TextField(choices=State, default=State.QUEUED)
    error = models.TextField(blank=True)
    # A name in the storage, set before the file is saved and cleared after it is deleted.
    file = models.TextField(blank=True)
    # Runs in a row that made no progress. See `transfer.jobs.attempt`.
    failures = models.SmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["user"], condition=ACTIVE, name="%(class)s_one_active")
        ]
        indexes = [
            models.Index(fields=["user", "id"], name="%(class)s_by_user"),
            models.Index(
                fields=["updated_at"], condition=ACTIVE | ~Q(file=""), name="%(class)s_to_clear"
            ),
        ]


class Import(Job):
    """`file` is empty if `twite import_archive` runs it, from a local file."""

    format = models.TextField()
    fingerprint = models.TextField()
    dry_run = models.BooleanField(default=False)
    keeps_file = models.BooleanField(default=False, db_default=False)  # See `imports.previews`.
    since = models.DateField(null=True)
    until = models.DateField(null=True)
    list_kind = models.TextField(blank=True)
    match_names = models.BooleanField(default=False)
    # Counts the transactions made. See `transfer.jobs.step`.
    step = models.IntegerField(default=0)
    phase = models.TextField(choices=Phase, default=Phase.READING)
    done = models.IntegerField(default=0)
    total = models.IntegerField(null=True)
    report = models.JSONField(default=dict)
    # Tweets that the last step added or removed, and that search has not indexed yet.
    unindexed = models.JSONField(default=list)


class Export(Job):
    list_kind = models.TextField(blank=True)
    size = models.BigIntegerField(null=True)


class Staged(models.Model):
    """Something that an import has read and not yet added. Nobody can see it."""

    # Not a foreign key, whose check on each row would slow the bulk load.
    job_id = models.BigIntegerField()
    kind = models.TextField()
    key = models.TextField()
    skip = models.TextField()  # The reason, if it is not to be added.
    target_id = models.BigIntegerField(null=True)  # An account, or someone else's tweet.
    reply_to = models.TextField()
    version_of = models.TextField()  # Once it is skipped as superseded, the last version's key.
    # The order of adding.
    sort_ms = models.BigIntegerField()
    rank = models.BigIntegerField()
    depth = models.IntegerField(db_default=0)
    item = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(
                fields=["job_id", "kind", "skip", "sort_ms", "rank", "depth", "id"],
                name="staged_in_order",
            )
        ]


class Origin(models.Model):
    """Where an imported tweet came from. It outlives a delete, so no import restores the tweet."""

    tweet_id = models.BigIntegerField(primary_key=True)
    user_id = models.BigIntegerField()
    key = models.TextField()
    job_id = models.BigIntegerField(null=True)  # Null once that import has been undone.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user_id", "key"], name="origin_unique")]
        indexes = [models.Index(fields=["job_id", "tweet_id"], name="origin_by_job")]


class Addition(models.Model):
    """Anything but a tweet that an import has added, kept for undoing it."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="+")
    kind = models.TextField()
    # The account or the tweet; for a profile, `[field, value before, value after]`.
    what = models.JSONField()
