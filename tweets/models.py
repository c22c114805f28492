from typing import cast

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from accounts.audiences import RESTRICTED, Audience, QuotePolicy
from accounts.models import User
from idgen.models import SnowflakeModel
from tweets.store.content import Content, mentioned_in

LIVE = Q(deleted_at=None)
MENTIONED_ONLY = Q(audience=Audience.MENTIONED.value)
UNRESTRICTED = ~Q(audience__in=RESTRICTED)


class Tweet(SnowflakeModel):
    """A tweet, reply, quote or retweet. Deleting leaves a tombstone, so threads stay joined."""

    author = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    # A column of its own: the ids of tweets from before November 2010 carry no time.
    created_at = models.DateTimeField()
    text = models.TextField(blank=True)
    # Found once, when posting: lists of mentions, hashtags, cashtags and urls. Null if none.
    entities = models.JSONField(null=True)
    content_warning = models.TextField(blank=True)
    sensitive = models.BooleanField(default=False)
    language = models.TextField(blank=True, db_default="")
    # As its author chose. It never changes, and the account's lock applies on top of it.
    audience = models.TextField(db_default=Audience.PUBLIC.value)
    quote_policy = models.TextField(db_default=QuotePolicy.PUBLIC.value)
    poll = models.JSONField(null=True)  # See `tweets.polls.definition`.
    metadata = models.TextField(blank=True, default="", db_default="")  # See `core.metadata`.
    imported = models.BooleanField(default=False)
    conversation_id = models.BigIntegerField()
    reply_to = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", db_index=False
    )
    quote_of = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Revoking a quote moves `quote_of` here, so that nothing counts or lists it any more.
    revoked_quote_of_id = models.BigIntegerField(null=True)
    retweet_of = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", db_index=False
    )
    edited_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)
    # By a moderator. Timelines and the index keep the tweet as a candidate, for the sake of undo.
    taken_down = models.BooleanField(db_default=False)
    marked_sensitive = models.BooleanField(db_default=False)

    @property
    def content(self) -> Content:
        return cast(Content, {name: getattr(self, name) for name in Content.__annotations__})

    @property
    def mentioned(self) -> list[int]:
        return mentioned_in(self.entities)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["author", "retweet_of"],
                condition=LIVE & Q(retweet_of__isnull=False),
                name="tweet_one_retweet_each",
            ),
        ]
        indexes = [
            models.Index(fields=["author", "id"], condition=LIVE, name="tweet_by_author"),
            # For homes, which must not have to step over an archive or direct messages.
            models.Index(
                fields=["author", "id"],
                condition=LIVE & Q(imported=False) & ~MENTIONED_ONLY,
                name="tweet_in_homes",
            ),
            models.Index(fields=["id"], condition=Q(taken_down=True), name="tweet_taken_down"),
            models.Index(
                fields=["conversation_id", "id"],
                condition=Q(reply_to__isnull=False),
                name="tweet_by_conversation",
            ),
            *(
                models.Index(
                    fields=[link, "id"],
                    condition=Q(**{f"{link}__isnull": False}),
                    name=f"tweet_by_{link}",
                )
                for link in ("reply_to", "quote_of", "retweet_of")
            ),
        ]


class Like(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+", db_index=False)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "tweet"], name="like_unique")]
        indexes = [
            models.Index(fields=["tweet", "id"], name="like_by_tweet"),
            models.Index(fields=["user", "id"], name="like_by_user"),
        ]


class Bookmark(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "tweet"], name="bookmark_unique")]
        indexes = [models.Index(fields=["user", "id"], name="bookmark_by_user")]


class CounterShard(models.Model):
    """A part of a tweet's counts. One shard may be negative; only their sum has a meaning."""

    pk = models.CompositePrimaryKey("tweet_id", "shard")
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+", db_index=False)
    shard = models.SmallIntegerField()
    likes = models.IntegerField()
    retweets = models.IntegerField()
    replies = models.IntegerField()
    quotes = models.IntegerField()


class HashtagUse(models.Model):
    """A candidate for the homes of those who follow a hashtag. See `tweets.store.hashtags`."""

    pk = models.CompositePrimaryKey("tag", "tweet_id")
    tag = models.BigIntegerField()
    tweet_id = models.BigIntegerField()


class Revision(SnowflakeModel):
    """A tweet was edited, deleted or moderated. Kept for a day, for streams that resume."""

    tweet_id = models.BigIntegerField()
    # A deleted tweet no longer says whom its hashtags and mentions reached.
    tags = ArrayField(models.BigIntegerField())
    mentioned = ArrayField(models.BigIntegerField())


class HashtagBackfill(models.Model):
    """Release 1 writes no `HashtagUse`. A backfill has been queued for its tweets up to here."""

    seen_at = models.DateTimeField(primary_key=True)


class IdempotencyKey(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    tweet = models.ForeignKey(Tweet, models.CASCADE, related_name="+")
    # A hash of the request. Emptied with the tweet, as it would confirm a guess at the text.
    fingerprint = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="idempotency_unique")]


class Conversation(SnowflakeModel):
    """One account's view of the mentioned-only tweets of a thread, among the same people."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()  # A hash of the thread and the people.
    last_tweet_id = models.BigIntegerField()
    read_up_to = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="conversation_unique")]
        indexes = [models.Index(fields=["user", "last_tweet_id"], name="conversation_listed")]


class ConversationEntry(models.Model):
    """A tweet in a `Conversation`."""

    pk = models.CompositePrimaryKey("user_id", "tweet_id")
    user_id = models.BigIntegerField()
    tweet_id = models.BigIntegerField(db_index=True)
    conversation_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["conversation_id", "tweet_id"], name="entry_listed")]


class PollVote(models.Model):
    pk = models.CompositePrimaryKey("tweet_id", "round", "user_id")
    tweet_id = models.BigIntegerField()
    round = models.IntegerField()
    user_id = models.BigIntegerField()
    choices = ArrayField(models.SmallIntegerField())

    class Meta:
        indexes = [models.Index(fields=["user_id", "tweet_id"], name="vote_by_user")]


class PollTally(models.Model):
    """A part of the count of one choice, as `CounterShard` is of a tweet's counts."""

    pk = models.CompositePrimaryKey("tweet_id", "round", "shard", "choice")
    tweet_id = models.BigIntegerField()
    round = models.IntegerField()
    shard = models.SmallIntegerField()
    choice = models.SmallIntegerField()
    votes = models.IntegerField()


class PollEnding(models.Model):
    """A poll whose end is still to be announced."""

    tweet_id = models.BigIntegerField(primary_key=True)
    due_at = models.DateTimeField(db_index=True)


class ScheduledTweet(SnowflakeModel):
    class State(models.TextChoices):
        WAITING = "waiting"
        HELD = "held"  # Not published, for the reason in `error`. A new time makes it wait again.
        ENDED = "ended"  # Published or cancelled, and kept only for its key.

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    state = models.TextField(choices=State)
    draft = models.JSONField()  # The fields of `tweets.drafts.Draft`.
    scheduled_at = models.DateTimeField()
    due_at = models.DateTimeField(null=True, db_index=True)  # When the relay next looks at it.
    error = models.TextField(blank=True)
    key = models.TextField(blank=True)  # Its Idempotency-Key.
    fingerprint = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["user", "id"], name="scheduled_by_user")]


class TweetVersion(models.Model):
    """What a tweet was before an edit. It has the columns of `tweets.store.content.Content`."""

    pk = models.CompositePrimaryKey("tweet_id", "number")
    tweet_id = models.BigIntegerField()
    number = models.SmallIntegerField()  # From 0, for the tweet as it was posted.
    created_at = models.DateTimeField()
    text = models.TextField(blank=True)
    entities = models.JSONField(null=True)
    content_warning = models.TextField(blank=True)
    sensitive = models.BooleanField()
    language = models.TextField(blank=True)
    poll = models.JSONField(null=True)
    metadata = models.TextField(blank=True, db_default="")
    media = models.JSONField()  # The `id` and `alt_text` of each attachment.
