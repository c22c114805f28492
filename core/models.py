from django.db import models


class Generation(models.Model):
    """The one row that says which of Redis's keys may be believed. See `core.generation`."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    name = models.CharField(max_length=16)
    # What `redis.probe` calls the holder of the keys. Empty once the generation is retired.
    server = models.CharField(max_length=64, blank=True)
