from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

MAX_NAME = 50
MAX_DESCRIPTION = 500
MAX_DOCUMENT = 100_000
MAX_RULES = 50
MAX_RULE = 300
MAX_HINT = 1000
MAX_ANNOUNCEMENT = 2000
MAX_ANNOUNCEMENTS = 10  # That have not ended.
MAX_SIGN_UP_REASON = 2000

# By name, because `accounts` is a layer above.
USER = settings.AUTH_USER_MODEL


class SiteSettings(models.Model):
    """At most one row. A blank field stands for the default."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    name = models.TextField(blank=True)
    description = models.TextField(blank=True)
    accent = models.TextField(blank=True)  # As #rrggbb.
    contact_email = models.TextField(blank=True)
    proof_of_work = models.BooleanField(default=False)
    # Small, so it is kept here: no account owns it, and it needs no clean-up.
    logo = models.BinaryField(default=b"")
    logo_name = models.TextField(blank=True)  # A hash of it, and its suffix.

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="site_settings_one_row")]
        default_permissions = ()


class Document(models.Model):
    """A long text in Markdown."""

    class Kind(models.TextChoices):
        ABOUT = "about", "About"
        TERMS = "terms", "Terms of service"
        PRIVACY_POLICY = "privacy_policy", "Privacy policy"

    kind = models.TextField(choices=Kind, primary_key=True)
    text = models.TextField()
    updated_at = models.DateTimeField()

    class Meta:
        default_permissions = ()


class Rule(models.Model):
    text = models.TextField()
    hint = models.TextField(blank=True)
    position = models.IntegerField()

    class Meta:
        default_permissions = ()


class Announcement(models.Model):
    text = models.TextField()  # In Markdown.
    published_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()


class DismissedAnnouncement(models.Model):
    pk = models.CompositePrimaryKey("user_id", "announcement_id")
    user = models.ForeignKey(USER, models.CASCADE, related_name="+", db_index=False)
    # A plain id, so that removing an announcement need not wait for a row from each member.
    announcement_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()


class SignUpBlock(models.Model):
    """See `community.signups.blocks`."""

    class Kind(models.TextChoices):
        DOMAIN = "domain", "E-mail domain"
        EMAIL = "email", "E-mail address"
        NETWORK = "network", "IP address"

    kind = models.TextField(choices=Kind)
    key = models.TextField(unique=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        verbose_name = "sign-up block"
        default_permissions = ()


class SignUpRecord(models.Model):
    """What someone said when they signed up, and from where."""

    user = models.OneToOneField(USER, models.CASCADE, primary_key=True, related_name="sign_up")
    reason = models.TextField(blank=True)
    agreed = models.BooleanField()
    address = models.TextField(blank=True)  # The IP address. It is erased after a while.
    # Of the proof of work, each of which makes one account.
    nonce = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["nonce"], condition=~Q(nonce=""), name="proof_once")
        ]
        indexes = [
            models.Index(fields=["created_at"], condition=~Q(address=""), name="sign_up_address")
        ]
        default_permissions = ()


class StaffPick(models.Model):
    user = models.OneToOneField(USER, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        default_permissions = ()


class DismissedSuggestion(models.Model):
    user = models.ForeignKey(USER, models.CASCADE, related_name="+", db_index=False)
    target = models.ForeignKey(USER, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "target"], name="dismissed_suggestion_once")
        ]
        default_permissions = ()


class HiddenTag(models.Model):
    """A hashtag that may not trend."""

    name = models.TextField()
    key = models.TextField(unique=True)  # Folded, as search compares it.
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        default_permissions = ()
