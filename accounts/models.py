from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.contrib.postgres.fields import ArrayField
from django.core.validators import RegexValidator
from django.db import models, transaction
from django.db.models import ExpressionWrapper, F, Q, Value
from django.db.models.functions import Lower, Now
from django.utils import timezone

from accounts.audiences import Audience, QuotePolicy
from core.errors import not_found
from eventfeed import recording
from eventfeed.models import Type
from idgen.models import SnowflakeModel

USERNAME_PATTERN = "[A-Za-z0-9_]{1,30}"
USERNAME_RULE = "A username is 1-30 of A-Z, a-z, 0-9 and _."

MAX_DISPLAY_NAME = 50
MAX_BIO = 160
MAX_FIELDS = 4
MAX_FIELD_LENGTH = 255
MAX_FEATURED_TAGS = 10
MAX_PINS = 5


def pins_of(newest: int | None, older: list[int]) -> list[int]:
    """Release 1 may have cleared the newest pin, or set it to one of the older."""
    return list(dict.fromkeys([newest, *older])) if newest else older


class State(models.TextChoices):
    """Only an active account, and what it has posted, can be seen."""

    ACTIVE = "active"
    UNCONFIRMED = "unconfirmed"  # Has not yet opened the link that was mailed to it.
    PENDING = "pending"  # Waits for a moderator's approval.
    SUSPENDED = "suspended"
    DELETED = "deleted"  # A tombstone, which its tweets' tombstones point to.


class UserManager(BaseUserManager["User"]):
    def named(self, *usernames: str) -> models.QuerySet["User"]:
        """Accounts by name, whatever its case."""
        return self.alias(name=Lower("username")).filter(name__in=[u.lower() for u in usernames])

    def with_email(self, email: str) -> models.QuerySet["User"]:
        """The account that has this address, whatever its case."""
        return self.exclude(email="").alias(at=Lower("email")).filter(at=Lower(Value(email)))

    def locked(self, user_id: int) -> "User":
        """The account, locked until the open transaction ends. A deleted one is not found."""
        living = self.exclude(state=State.DELETED).select_for_update(no_key=True)
        if user := living.filter(id=user_id).first():
            return user
        raise not_found("account")

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.named(username or "").get()

    def create_superuser(self, username: str, password: str | None, **fields: Any) -> "User":
        user = self.model(username=username, is_staff=True, is_superuser=True, **fields)
        user.set_password(password)
        with transaction.atomic():
            user.save(force_insert=True)
            recording.record(Type.USER_CREATED, user_id=user.id)
        return user


class Delivery(models.IntegerChoices):
    """How an author's tweets reach their followers. `timelines.celebrities` moves it along."""

    PUSHED = 0
    RISING = 1  # Still pushed, while followers are told to merge.
    CELEBRITY = 2  # Only merged.
    FADED = 3  # Pushed again, and still merged: its tweets as a celebrity were never fanned out.


class User(SnowflakeModel, AbstractBaseUser, PermissionsMixin):
    username = models.CharField(
        max_length=30, validators=[RegexValidator(rf"\A{USERNAME_PATTERN}\Z", USERNAME_RULE)]
    )
    email = models.EmailField(blank=True, db_default="")
    # Not unique: an address belongs to nobody until its reader has confirmed it.
    unconfirmed_email = models.EmailField(blank=True, db_default="")
    display_name = models.CharField(max_length=MAX_DISPLAY_NAME, blank=True)
    bio = models.CharField(max_length=MAX_BIO, blank=True)
    # Pairs of a name and a value.
    fields = ArrayField(ArrayField(models.TextField()), blank=True, default=list, db_default=[])
    featured_tags = ArrayField(models.TextField(), blank=True, default=list, db_default=[])
    bot = models.BooleanField(default=False, db_default=False)
    metadata = models.TextField(blank=True, db_default="")  # See `core.metadata`.
    discoverable = models.BooleanField(default=True, db_default=True)
    in_directory = models.BooleanField(default=False, db_default=False)
    # Names in the media storage. Empty for the default picture.
    avatar = models.TextField(blank=True, db_default="")
    header = models.TextField(blank=True, db_default="")
    verified = models.BooleanField(default=False)
    protected = models.BooleanField(default=False)
    # By a moderator: kept out of search, public timelines and strangers' notifications.
    limited = models.BooleanField(db_default=False)
    state = models.CharField(
        max_length=11, choices=State, default=State.ACTIVE, db_default=State.ACTIVE
    )
    # Postgres derives this one, and Django ignores writes to it: change `state`.
    is_active = models.GeneratedField(
        expression=ExpressionWrapper(Q(state=State.ACTIVE), models.BooleanField()),
        output_field=models.BooleanField(),
        db_persist=True,
    )
    # Null while suspended means for good.
    suspended_until = models.DateTimeField(null=True, blank=True)
    # When a deleted account is erased once more. See `accounts.deletion`.
    sweep_at = models.DateTimeField(null=True, blank=True)
    invite = models.ForeignKey("Invite", models.PROTECT, null=True, blank=True, related_name="+")
    is_staff = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # A plain id, because tweets are a layer above.
    pinned_tweet_id = models.BigIntegerField(null=True, blank=True)
    older_pins = ArrayField(models.BigIntegerField(), blank=True, default=list, db_default=[])
    follower_count = models.IntegerField(default=0)
    following_count = models.IntegerField(default=0)
    tweet_count = models.IntegerField(default=0)  # Without mentioned-only tweets.
    # Of those. A profile leaves them out of its count, unless the account is protected.
    followers_only_count = models.IntegerField(db_default=0)
    # For a tweet that names none.
    default_audience = models.TextField(db_default=Audience.PUBLIC.value)
    default_language = models.TextField(blank=True, db_default="")
    default_quote_policy = models.TextField(db_default=QuotePolicy.PUBLIC.value)
    default_sensitive = models.BooleanField(db_default=False)  # Only if it has media.
    delivery = models.SmallIntegerField(choices=Delivery, default=Delivery.PUSHED)
    # How often it has entered RISING, so that a late event from one time cannot end the next.
    rises = models.IntegerField(default=0)
    # Rises with each change to its `accounts.preferences`. At 0 it has none, so none are loaded.
    preferences_version = models.BigIntegerField(db_default=0)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"
    REQUIRED_FIELDS = ["email"]

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("username"), name="user_unique_username"),
            models.UniqueConstraint(
                Lower("email"), condition=~Q(email=""), name="user_unique_email"
            ),
            models.CheckConstraint(condition=Q(state__in=State.values), name="user_known_state"),
        ]
        indexes = [
            models.Index(
                fields=["state", "id"], condition=~Q(state=State.ACTIVE), name="user_by_state"
            ),
            models.Index(
                fields=["suspended_until"],
                condition=Q(suspended_until__isnull=False),
                name="user_suspended_until",
            ),
            models.Index(
                fields=["sweep_at"], condition=Q(sweep_at__isnull=False), name="user_sweep_at"
            ),
            models.Index(fields=["id"], condition=Q(in_directory=True), name="user_in_directory"),
        ]

    @property
    def pins(self) -> list[int]:
        return pins_of(self.pinned_tweet_id, self.older_pins)


class Invite(SnowflakeModel):
    digest = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    max_uses = models.PositiveIntegerField()
    uses = models.PositiveIntegerField(default=0)


class FormerName(models.Model):
    """A name that was given up, and that for a while only its last owner may take."""

    name = models.CharField(max_length=30, primary_key=True)  # In lower case.
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class Letter(models.Model):
    """Mail that is still to be sent. Its text, and any link in it, is made on sending."""

    class Kind(models.TextChoices):
        CONFIRM = "confirm"
        RESET = "reset"
        PASSWORD_CHANGED = "password_changed"
        EMAIL_CHANGED = "email_changed"
        APPROVED = "approved"
        REJECTED = "rejected"
        MODERATION = "moderation"

    kind = models.TextField(choices=Kind)
    address = models.EmailField()
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    details = models.JSONField(db_default={})  # For its template.
    created_at = models.DateTimeField(db_default=Now())
    due_at = models.DateTimeField(db_default=Now(), db_index=True)
    # Why it last failed to go, if that is for the operator to mend.
    fault = models.TextField(db_default="")


class MailedLink(models.Model):
    """A confirmation or reset link. Having its key proves access to the mailbox at `address`."""

    digest = models.CharField(max_length=64, primary_key=True)
    kind = models.TextField(choices=Letter.Kind)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    address = models.EmailField()
    expires_at = models.DateTimeField()


class RecoveryCode(models.Model):
    """Stands in once for a code of this authenticator, and goes with it."""

    # No constraint, as release 1 deletes devices and knows nothing of this table.
    device = models.ForeignKey(
        "otp_totp.TOTPDevice", models.CASCADE, related_name="+", db_constraint=False
    )
    digest = models.CharField(max_length=64)


class App(SnowflakeModel):
    """A program that has registered itself for OAuth. Nobody has reviewed it."""

    name = models.CharField(max_length=100)
    website = models.TextField(blank=True)
    client_id = models.CharField(max_length=43, unique=True)
    secret_digest = models.CharField(max_length=64)
    redirect_uris = models.JSONField()
    scopes = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    # Null from its first token on: apps remember their registration for good.
    expires_at = models.DateTimeField(null=True, db_index=True)


class AuthorizationCode(models.Model):
    """The code that an app exchanges for a token. A used one is kept a while, to detect replays."""

    digest = models.CharField(max_length=64, primary_key=True)
    app = models.ForeignKey(App, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    redirect_uri = models.TextField()
    scopes = models.JSONField()
    challenge = models.CharField(max_length=43, blank=True)
    token_digest = models.CharField(max_length=64, blank=True)  # Of what it was exchanged for.
    expires_at = models.DateTimeField(db_index=True)


class Token(SnowflakeModel):
    """An account's own, an app's own, or one that an account has given to an app."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", db_index=False)
    app = models.ForeignKey(App, models.PROTECT, null=True, related_name="+")
    # SHA-256 is enough, and quick: the secret is 256 random bits, not a password.
    digest = models.CharField(max_length=64)
    name = models.CharField(max_length=100, blank=True)
    scopes = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    # Only a token that an app's server asked for has these two. Keys are in a layer above.
    server_key_id = models.BigIntegerField(null=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["digest"], name="token_unique_digest"),
            models.CheckConstraint(condition=~Q(user=None, app=None), name="token_has_holder"),
        ]
        indexes = [
            models.Index(fields=["user", "id"], name="token_by_user"),
            models.Index(
                fields=["expires_at"],
                condition=Q(expires_at__isnull=False),
                name="token_expires_at",
            ),
        ]


class Edge(models.Model):
    """Something that `source` does to `target`. Ids rise with time, so lists page by them."""

    source = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    target = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    created_at = models.DateTimeField(db_default=Now())

    objects: ClassVar[models.Manager[Any]] = models.Manager()

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["source", "target"], name="%(class)s_unique"),
            models.CheckConstraint(condition=~Q(source=F("target")), name="%(class)s_not_self"),
        ]
        indexes = [
            models.Index(fields=["source", "id"], include=["target"], name="%(class)s_outgoing"),
            models.Index(fields=["target", "id"], include=["source"], name="%(class)s_incoming"),
        ]


class Follow(Edge):
    pass


class FollowRequest(Edge):
    pass


class Block(Edge):
    pass


class Mute(Edge):
    expires_at = models.DateTimeField(null=True)  # The row outlasts it until the next purge.
    notifications = models.BooleanField(db_default=True)  # Whether those are muted too.

    class Meta(Edge.Meta):
        indexes = [
            *Edge.Meta.indexes,
            models.Index(
                fields=["expires_at"], condition=Q(expires_at__isnull=False), name="mute_expires_at"
            ),
        ]
