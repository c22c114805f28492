from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower, Now
from django.utils import timezone

from idgen.models import SnowflakeModel

USERNAME_PATTERN = "[A-Za-z0-9_]{1,30}"
USERNAME_RULE = "A username is 1-30 of A-Z, a-z, 0-9 and _."


class UserManager(BaseUserManager["User"]):
    def named(self, *usernames: str) -> models.QuerySet["User"]:
        """Accounts by name, whatever its case."""
        return self.alias(name=Lower("username")).filter(name__in=[u.lower() for u in usernames])

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.named(username or "").get()

    def create_superuser(self, username: str, password: str | None, **fields: Any) -> "User":
        user = self.model(username=username, is_staff=True, is_superuser=True, **fields)
        user.set_password(password)
        user.save(force_insert=True)
        return user


class Delivery(models.IntegerChoices):
    """How an author's tweets reach their followers. `timelines.celebrities` moves it along."""

    PUSHED = 0
    RISING = 1  # Still pushed, while followers are told to merge.
    CELEBRITY = 2  # Only merged.
    FADED = 3  # Pushed again, and still merged, because windows lack the years of fame.


class User(SnowflakeModel, AbstractBaseUser, PermissionsMixin):
    username = models.CharField(
        max_length=30, validators=[RegexValidator(rf"\A{USERNAME_PATTERN}\Z", USERNAME_RULE)]
    )
    email = models.EmailField(blank=True)
    display_name = models.CharField(max_length=50, blank=True)
    bio = models.CharField(max_length=160, blank=True)
    # Names in the media storage. Empty for the default picture.
    avatar = models.TextField(blank=True, db_default="")
    header = models.TextField(blank=True, db_default="")
    verified = models.BooleanField(default=False)
    protected = models.BooleanField(default=False)
    # By a moderator: kept out of search, public timelines and strangers' notifications.
    limited = models.BooleanField(db_default=False)
    # An inactive account cannot sign in, and it and its tweets are hidden from everyone.
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # A plain id, because tweets are a layer above.
    pinned_tweet_id = models.BigIntegerField(null=True, blank=True)
    follower_count = models.IntegerField(default=0)
    following_count = models.IntegerField(default=0)
    tweet_count = models.IntegerField(default=0)
    delivery = models.SmallIntegerField(choices=Delivery, default=Delivery.PUSHED)
    # Numbers each spell of RISING, so that a late event from one cannot end the next.
    rises = models.IntegerField(default=0)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"
    REQUIRED_FIELDS = ["email"]

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("username"), name="user_unique_username"),
            models.UniqueConstraint(
                Lower("email"), condition=~Q(email=""), name="user_unique_email"
            ),
        ]


class Token(SnowflakeModel):
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    # SHA-256 is enough, and quick: the secret is 256 random bits, not a password.
    digest = models.CharField(max_length=64)
    name = models.CharField(max_length=100, blank=True)
    scopes = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest"], name="token_unique_digest")]
        indexes = [models.Index(fields=["user", "id"], name="token_by_user")]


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
    pass
