from django.contrib.postgres.fields import ArrayField
from django.db import models

from accounts.models import Token


class Policy(models.TextChoices):
    """Whose actions are pushed."""

    ALL = "all"
    FOLLOWED = "followed"
    FOLLOWER = "follower"
    NONE = "none"


class ServerKey(models.Model):
    """The site's VAPID key pair, in one row. Subscriptions are tied to it, so it never changes."""

    private_pem = models.TextField()
    public = models.BinaryField()  # An uncompressed P-256 point.


class Subscription(models.Model):
    # The migration has Postgres cascade, so this goes with its token whichever release revokes it.
    token = models.OneToOneField(Token, models.DO_NOTHING, db_constraint=False, related_name="+")
    # Apps tell by the token in a push which of their accounts it is for. See `push.sealing`.
    sealed_token = models.TextField()
    endpoint = models.TextField()
    p256dh = models.BinaryField()
    auth = models.BinaryField()
    # RFC 8291's `aes128gcm`, as opposed to its draft's `aesgcm`.
    is_standard = models.BooleanField()
    alerts = ArrayField(models.TextField())
    policy = models.TextField(choices=Policy)
    # The notifications that were queued last, so that a job that runs twice pushes once.
    recent_ids = ArrayField(models.BigIntegerField(), default=list)
