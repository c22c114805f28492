from django.db import models

from idgen.fields import SnowflakeField


class WorkerLease(models.Model):
    """The time up to which a worker id is leased. See `idgen.leases`."""

    worker = models.SmallIntegerField(primary_key=True)
    until_ms = models.BigIntegerField()


class SnowflakeModel(models.Model):
    """A model whose primary key is a Snowflake, for rows whose ids the API shows."""

    id = SnowflakeField(primary_key=True, editable=False)

    class Meta:
        abstract = True
