from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from accounts.models import User
from idgen.models import SnowflakeModel
from tweets.models import Tweet

MAX_COMMENT = 1000
MAX_REASON = 500
MAX_APPEAL = 2000


class Case(SnowflakeModel):
    """The reports and actions on one tweet or account. Write to it inside `cases.locked`."""

    account = models.ForeignKey(User, models.PROTECT, related_name="+")
    tweet = models.OneToOneField(Tweet, models.PROTECT, null=True, related_name="+")
    # These three sum up the open reports. See `moderation.cases.update_summary`.
    reporters = models.IntegerField(default=0)
    reasons = models.JSONField(default=list)
    waiting_since = models.DateTimeField(null=True)
    evidence_expires_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        verbose_name = "report"
        constraints = [
            models.UniqueConstraint(
                fields=["account"], condition=Q(tweet=None), name="case_one_for_account"
            )
        ]
        indexes = [
            models.Index(
                fields=["-reporters", "waiting_since", "id"],
                condition=Q(reporters__gt=0),
                name="case_queue",
            )
        ]
        default_permissions = ()
        permissions = [("moderate", "Can moderate")]


class Evidence(SnowflakeModel):
    """A target as it was when it was reported or acted on."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="+", db_index=False)
    content = models.JSONField()
    digest = models.CharField(max_length=64)
    # In the media storage, and outside the names that /media/ serves.
    folder = models.TextField()
    # Null until the copies are complete.
    files = models.JSONField(null=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["case", "digest"], name="evidence_once")]
        default_permissions = ()


class Kind(models.TextChoices):
    DISMISS = "dismiss", "Dismiss"
    WARN = "warn", "Warn"
    MARK_SENSITIVE = "mark_sensitive", "Mark sensitive"
    TAKE_DOWN = "take_down", "Take down"
    LIMIT = "limit", "Limit"
    SUSPEND = "suspend", "Suspend"
    VERIFY = "verify", "Verify"
    CLEAR_AVATAR = "clear_avatar", "Clear avatar"
    CLEAR_HEADER = "clear_header", "Clear header"
    CLEAR_BIO = "clear_bio", "Clear bio"


class Action(SnowflakeModel):
    """A moderator's decision. `moderation.effects` applies those that are not undone."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    kind = models.TextField(choices=Kind)
    reason = models.TextField()
    # The end of a suspension. Null for good.
    until = models.DateTimeField(null=True)
    # The account's name at the time, which is what a badge vouches for.
    username = models.TextField()
    # Null if an app's server took it, whose name is then kept.
    moderator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    server_name = models.TextField(blank=True, db_default="")
    created_at = models.DateTimeField(db_default=Now())
    undone_at = models.DateTimeField(null=True)
    # The target as it was just before. A plain id, because evidence expires.
    evidence_id = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(fields=["kind", "id"], name="action_by_kind")]
        default_permissions = ()

    @property
    def taken_by(self) -> str:
        return f"@{self.moderator.username}" if self.moderator else f"the server {self.server_name}"


class Reason(models.TextChoices):
    SPAM = "spam"
    ABUSE = "abuse"
    ILLEGAL = "illegal"
    OTHER = "other"


class Report(SnowflakeModel):
    case = models.ForeignKey(Case, models.PROTECT, related_name="+", db_index=False)
    reporter = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.TextField(choices=Reason)
    comment = models.TextField(blank=True)
    # Those that it cites, each as `{"id", "text"}`: a rule may be reworded or removed later.
    rules = models.JSONField(default=list, db_default=[])
    created_at = models.DateTimeField(db_default=Now())
    # Null while the report is open.
    settled_by = models.ForeignKey(Action, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["case", "id"], name="report_by_case")]
        default_permissions = ()


class Notice(models.Model):
    """An account has been told of an action, and so may appeal it."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    action = models.ForeignKey(Action, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "action"], name="notice_once")]
        default_permissions = ()


class Outcome(models.TextChoices):
    PENDING = "pending"
    GRANTED = "granted"
    DENIED = "denied"


class Appeal(SnowflakeModel):
    notice = models.OneToOneField(Notice, models.PROTECT, related_name="appeal")
    text = models.TextField()
    state = models.TextField(choices=Outcome, default=Outcome.PENDING)
    answer = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        indexes = [models.Index(fields=["state", "id"], name="appeal_by_state")]
        default_permissions = ()


class AuditEntry(SnowflakeModel):
    """One thing that staff did. A trigger forbids changing it, so it has no foreign key."""

    created_at = models.DateTimeField("when", db_default=Now())
    # Null for an app's server. With an empty name too, for a command that the operator ran.
    actor_id = models.BigIntegerField(null=True, db_index=True)
    actor_name = models.TextField(blank=True)
    verb = models.TextField()
    target = models.TextField()
    account_id = models.BigIntegerField(null=True, db_index=True)
    reason = models.TextField(blank=True)

    class Meta:
        verbose_name = "audit log entry"
        default_permissions = ()

    @property
    def actor(self) -> str:
        if self.actor_id:
            return f"@{self.actor_name}"
        return f"The server {self.actor_name}" if self.actor_name else "The operator"


class Reading(models.Model):
    """One hour of one of the dashboard's charts. See `moderation.stats`."""

    metric = models.TextField()
    hour = models.DateTimeField()
    value = models.FloatField()
    counted_to = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["metric", "hour"], name="reading_once")]
        default_permissions = ()


class Applicant(User):
    """Gives the approval queue an admin page of its own."""

    class Meta:
        proxy = True
        verbose_name = "sign-up"
        default_permissions = ()
