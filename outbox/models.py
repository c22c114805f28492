from django.contrib.postgres.functions import TransactionNow
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now


class Job(models.Model):
    """One handler's work on one event. It commits with the write, and goes when it is done."""

    # The name under which the subscription table lists the handler.
    handler = models.TextField()
    queue = models.TextField()
    event = models.JSONField()
    # Of the request that caused it, however indirectly. Empty if none did.
    request_id = models.TextField(db_default="")
    created_at = models.DateTimeField(db_default=TransactionNow())
    due_at = models.DateTimeField(db_default=Now())
    # Whether `due_at` is the end of a lease, as opposed to the end of a wait.
    leased = models.BooleanField(db_default=False)
    # While a worker has it in hand, which keeps a second message from running it at the same time.
    running_until = models.DateTimeField(null=True)
    # Runs begun, so that one that kills its worker counts too. Outages do not.
    attempts = models.SmallIntegerField(db_default=0)
    last_error = models.TextField(db_default="")
    parked_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "due_at"], condition=Q(parked_at=None), name="job_due"),
            models.Index(
                fields=["handler", "created_at"], condition=Q(parked_at=None), name="job_by_handler"
            ),
        ]


class Region(models.Model):
    """Another region, and its lease. See `regions.renewal` and `outbox.regions`."""

    name = models.TextField(primary_key=True)
    holder = models.TextField(db_default="")  # The follower that renews the lease.
    # What the cache rests on, starting with its Redis. If that changes, so does the generation.
    basis = models.TextField(db_default="")
    generation = models.TextField(db_default="")
    # The lease's end: in milliseconds on the clock of that Redis, and on our own.
    lease_end = models.BigIntegerField(db_default=0)
    expires_at = models.DateTimeField(db_default=Now())
    # What `progress.committed_until` said at the renewal. A replica cannot work it out.
    committed_until = models.DateTimeField(null=True)


class RegionJob(models.Model):
    """A job for another region's cache. It commits with the write. See `outbox.regions`."""

    region = models.TextField()
    handler = models.TextField()
    event = models.JSONField()
    is_inline = models.BooleanField()
    created_at = models.DateTimeField(db_default=TransactionNow())

    class Meta:
        indexes = [models.Index(fields=["region", "is_inline", "id"], name="region_job_waiting")]


class Delivery(models.Model):
    """A request that waits to be sent to a user's address. See `outbox.deliveries`."""

    kind = models.TextField()
    # What the kind sends to, such as a push subscription or a webhook.
    receiver_id = models.BigIntegerField()
    host = models.TextField()
    # The ids from which the kind builds the request.
    subject = models.JSONField()
    created_at = models.DateTimeField(db_default=Now())
    # The end of a wait, or of a sender's lease.
    due_at = models.DateTimeField(db_default=Now())
    expires_at = models.DateTimeField(db_index=True)
    # Those that have failed.
    attempts = models.IntegerField(db_default=0)

    class Meta:
        indexes = [
            models.Index(fields=["due_at", "id"], name="delivery_due"),
            models.Index(fields=["kind", "receiver_id", "due_at"], name="delivery_by_receiver"),
        ]
