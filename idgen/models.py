from django.db import models

from idgen.fields import SnowflakeField


class WorkerLease(models.Model):
    """The time up to which a worker id has been given away. See `idgen.leases`."""

    worker = models.SmallIntegerField(primary_key=True)
    until_ms = models.BigIntegerField()


class SnowflakeModel(models.Model):
    """A row that the API names by its id."""

    id = SnowflakeField(primary_key=True, editable=False)

    class Meta:
        abstract = True
