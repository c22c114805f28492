from django.db import models
from django.db.models import Q

from accounts.models import User
from idgen.models import SnowflakeModel
from tweets.models import Tweet


class Type(models.TextChoices):
    MENTION = "mention"
    REPLY = "reply"
    QUOTE = "quote"
    RETWEET = "retweet"
    LIKE = "like"
    FOLLOW = "follow"
    FOLLOW_REQUEST = "follow_request"
    MODERATION = "moderation"
    POST = "post"  # By an account whose every post the recipient has asked to hear of.
    POLL = "poll"
    EDIT = "edit"  # Of a tweet that the recipient has retweeted.
    QUOTED_EDIT = "quoted_edit"  # Of a tweet that the recipient's tweet quotes.


class State(models.IntegerChoices):
    """The row is kept when an action is undone, so that redoing it does not notify again."""

    STANDING = 0
    WITHDRAWN = 1  # The action is undone. Redoing it puts the notification back where it was.
    DISMISSED = 2  # For good: by the recipient, or because it was filtered out on delivery.
    FILTERED = 3  # Set aside by the recipient's policy, until they accept or dismiss its sender.


class Notification(SnowflakeModel):
    recipient = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    type = models.TextField(choices=Type)
    state = models.SmallIntegerField(choices=State, default=State.STANDING)
    actor = models.ForeignKey(User, models.CASCADE, null=True, related_name="+", db_index=False)
    # The recipient's tweet for a like or retweet; the actor's for a mention, reply or quote.
    tweet = models.ForeignKey(Tweet, models.CASCADE, null=True, related_name="+")
    # A copy of what a moderator did, because moderation is a layer above.
    action = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["actor", "recipient", "type", "tweet"], name="notification_once"
            ),
            models.UniqueConstraint(
                fields=["actor", "recipient", "type"],
                condition=Q(tweet=None),
                name="notification_once_without_tweet",
            ),
        ]
        indexes = [
            models.Index(fields=["recipient", "state", "type", "id"], name="notification_listed")
        ]


class Inbox(models.Model):
    """An account's newest, last read and last cleared notification ids. Delivery locks this row."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    newest_id = models.BigIntegerField(db_default=0)
    read_up_to = models.BigIntegerField(db_default=0)
    cleared_up_to = models.BigIntegerField(db_default=0)
    policy = models.JSONField(null=True)  # See `notifications.policy`. Null for the default.


class AcceptedSender(models.Model):
    """An account that the recipient's policy does not apply to."""

    pk = models.CompositePrimaryKey("recipient_id", "sender_id")
    recipient = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    sender = models.ForeignKey(User, models.CASCADE, related_name="+")
