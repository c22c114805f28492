from django.db import models


class Generation(models.Model):
    """The one row that says which of Redis's keys are valid. See `core.cache.generation`."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    name = models.CharField(max_length=16)
    # What `redis.probe` calls the holder of the keys. Empty once the generation is retired.
    server = models.CharField(max_length=64, blank=True)
    shards = models.TextField(db_default="")  # See `core.cache.shards`.
    # Of the Postgres that the cache was filled from.
    postgres_started_at = models.DateTimeField(null=True)
    timeline = models.TextField(db_default="")
    # How often it was retired for a change that no job describes, which other regions lack too.
    resets = models.IntegerField(db_default=0)

    class Meta:
        db_table = "core_generations"  # `core_generation` is the first release's view of it.


class CacheLease(models.Model):
    """A web process that may serve from the cache without Postgres. See `core.cache.leases`."""

    pk = models.CompositePrimaryKey("host", "pid")
    host = models.TextField()
    pid = models.IntegerField()
    version = models.TextField()
    expires_at = models.DateTimeField()


class OlderRelease(models.Model):
    """A release that has been superseded. See `core.releases`."""

    number = models.SmallIntegerField(primary_key=True)
    seen_at = models.DateTimeField()
    is_shut_out = models.BooleanField(db_default=False)


class Switch(models.Model):
    """A feature that is turned on. See `core.switches`."""

    name = models.TextField(primary_key=True)


class Tally(models.Model):
    """One window of a rate limit that must hold without Redis. See `core.ratelimit.tallies`."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.IntegerField()
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        db_table = "accounts_tally"


class SentForm(models.Model):
    """A form that is being handled, or has been. See `core.once`."""

    key = models.CharField(max_length=64, primary_key=True)
    answer = models.BinaryField(null=True)  # Encrypted. Null until the view has returned.
    expires_at = models.DateTimeField(db_index=True)
