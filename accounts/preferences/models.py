from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from accounts.models import User
from idgen.models import SnowflakeModel


def _account() -> "models.ForeignKey[User]":
    return models.ForeignKey(User, models.CASCADE, related_name="+")


class RepliesPolicy(models.TextChoices):
    """Whom a member's reply must answer to be in a list, if not its author or the list's owner."""

    FOLLOWED = "followed"
    LIST = "list"
    NONE = "none"


class List(SnowflakeModel):
    user = _account()
    title = models.TextField()
    replies_policy = models.TextField(choices=RepliesPolicy, default=RepliesPolicy.LIST.value)
    exclusive = models.BooleanField(default=False)  # Its members are left out of home.

    member_count: int  # Annotated by `lists.of`.


class ListMember(models.Model):
    list = models.ForeignKey(List, models.CASCADE, related_name="members", db_index=False)
    target = _account()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["list", "target"], name="listmember_unique")]


class FollowedTag(models.Model):
    user = _account()
    name = models.TextField()  # As it was typed.
    folded = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "folded"], name="followedtag_unique")
        ]
        indexes = [models.Index(fields=["folded"], name="followedtag_followers")]


class FollowOptions(models.Model):
    """Of a follow, or of the request for one. One with the defaults has no row."""

    user = _account()
    target = _account()
    retweets = models.BooleanField(default=True)
    notify = models.BooleanField(default=False)
    languages = ArrayField(models.TextField(), default=list)  # Empty for all.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "target"], name="followoptions_unique")
        ]
        indexes = [
            models.Index(
                fields=["target", "id"], condition=Q(notify=True), name="followoptions_notify"
            )
        ]


class Note(models.Model):
    user = _account()
    target = _account()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "target"], name="note_unique")]


class MutedConversation(models.Model):
    user = _account()
    conversation_id = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "conversation_id"], name="mutedconversation_unique"
            )
        ]


class Context(models.TextChoices):
    """Where a filter applies. `HOME` takes in lists, and `PUBLIC` hashtags and search."""

    HOME = "home"
    NOTIFICATIONS = "notifications"
    PUBLIC = "public"
    THREAD = "thread"
    ACCOUNT = "account"


class FilterAction(models.TextChoices):
    WARN = "warn"
    HIDE = "hide"
    BLUR = "blur"


class Filter(SnowflakeModel):
    user = _account()
    title = models.TextField()
    contexts = ArrayField(models.TextField(choices=Context))
    action = models.TextField(choices=FilterAction, default=FilterAction.WARN.value)
    expires_at = models.DateTimeField(null=True)


class FilterKeyword(SnowflakeModel):
    filter = models.ForeignKey(Filter, models.CASCADE, related_name="keywords")
    keyword = models.TextField()
    whole_word = models.BooleanField(default=True)


class FilterTweet(SnowflakeModel):
    filter = models.ForeignKey(Filter, models.CASCADE, related_name="tweets", db_index=False)
    tweet_id = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["filter", "tweet_id"], name="filtertweet_unique")
        ]
