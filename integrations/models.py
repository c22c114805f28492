from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from accounts.models import User
from idgen.models import SnowflakeModel

MAX_NAME = 50
MAX_EXTERNAL_ID = 255


class Server(SnowflakeModel):
    """An app's own server. It outlives its keys, so that replacing one loses no account."""

    name = models.CharField(max_length=MAX_NAME, unique=True)


class ServerKey(SnowflakeModel):
    server = models.ForeignKey(Server, models.PROTECT, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    # Its last characters, by which an operator can tell a server's keys apart.
    hint = models.CharField(max_length=4)
    created_at = models.DateTimeField(db_default=Now())
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.server.name} (…{self.hint})"


class ExternalAccount(models.Model):
    """An account that a server has made, and the id by which the server knows its owner."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    server = models.ForeignKey(Server, models.PROTECT, related_name="+", db_index=False)
    external_id = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["server", "external_id"], name="external_id_unique")
        ]


class Webhook(SnowflakeModel):
    key = models.ForeignKey(ServerKey, models.PROTECT, related_name="+")
    url = models.TextField()
    types = ArrayField(models.TextField())
    secret = models.TextField()  # Not hashed, because it signs.
    # The feed's events up to this id have had their deliveries stored.
    position = models.BigIntegerField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        default_permissions = ()


class Attempt(models.Model):
    """One request to a webhook's URL, and how it went."""

    # No constraint, so that deleting a webhook is quick. Its attempts go as they grow old.
    webhook = models.ForeignKey(
        Webhook, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    event_id = models.BigIntegerField(db_index=True)
    event_type = models.TextField()
    number = models.IntegerField()  # From 1, for each delivery.
    created_at = models.DateTimeField(db_default=Now(), db_index=True)
    milliseconds = models.IntegerField()
    status = models.SmallIntegerField(null=True)
    error = models.TextField(blank=True)  # Why there is no status.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["webhook", "id"], name="attempt_by_webhook")]
