from django.db import models

from accounts.models import User


class Marker(models.Model):
    """How far an account has read a list, so that its other devices can go on from there."""

    pk = models.CompositePrimaryKey("user_id", "timeline")
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    timeline = models.TextField()
    last_read_id = models.BigIntegerField()
    version = models.IntegerField()
    updated_at = models.DateTimeField()
