from django.db import models
from django.db.models.functions import Now

from accounts.models import User


class Identity(models.Model):
    """An account's link to a person at the provider. Only `issuer` and `subject` identify them."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    issuer = models.TextField()
    subject = models.TextField()
    # Their address or name there, shown to the account's owner.
    label = models.TextField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="identity_one_account"),
            models.UniqueConstraint(fields=["user", "issuer"], name="identity_one_for_account"),
        ]


class Purpose(models.TextChoices):
    SIGN_IN = "sign_in"
    LINK = "link"
    CONFIRM = "confirm"  # In place of a password, before a sensitive change.


class Trip(models.Model):
    """A browser's way to the provider and back."""

    state = models.TextField(primary_key=True)
    # The digest of a cookie, without which `state` is of no use.
    browser = models.TextField()
    nonce = models.TextField()
    verifier = models.TextField()
    purpose = models.TextField(choices=Purpose)
    # The browser's sign-in, when a member links or confirms. The trip ends with it.
    token_id = models.BigIntegerField(null=True)
    # The page to go back to, and a form that waits for the sign-in.
    next_path = models.TextField()
    unsent = models.TextField()
    # A `provider.Person`, once the provider has answered.
    person = models.JSONField(null=True)
    started_at = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)
