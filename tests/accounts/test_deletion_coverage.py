"""Deletion covers every column that points at a user. A new one fails here until it is decided."""

from datetime import timedelta

from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.utils import timezone

from accounts import deletion
from accounts.mail import links, sending
from accounts.models import Letter, User
from community import models as community
from integrations.models import ExternalAccount, Server
from notifications.models import AcceptedSender
from outbox import progress
from outbox.models import Job
from sso.models import Identity
from tests.accounts.members import PASSWORD
from tests.api.routes.polls_and_scheduling import LATER
from tests.jobs import drain
from tests.media.calls import upload
from tests.media.conftest import stored
from tests.oauth.flow import App
from tests.transfer import archives

__all__ = ["stored"]

RECORD = "The moderators' record, which outlives its subjects."
KEPT = {
    "accounts.FormerName.user": "It keeps others from posing as the account, and expires.",
    "accounts.Invite.created_by": RECORD,
    "admin.LogEntry.user": "Django's own log, which Twite never writes.",
    "moderation.Action.moderator": RECORD,
    "moderation.AuditEntry.account_id": RECORD,
    "moderation.AuditEntry.actor_id": RECORD,
    "moderation.Case.account": RECORD,
    "moderation.Notice.user": RECORD,
    "moderation.Report.reporter": RECORD,
    "transfer.Staged.target_id": "Part of another account's import, and gone when that ends.",
    "tweets.Tweet.author": "Empty tombstones keep threads joined.",
}
# Layers below `accounts`, and bulk tables, name a user without a foreign key.
PLAIN_NAMES = ("user_id", "owner_id", "author_id", "account_id", "actor_id", "target_id")


def columns():
    return {
        f"{model._meta.label}.{field.name}": (model, field)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.related_model is User or field.name.endswith(PLAIN_NAMES)
    }


def in_use_by(user_id):
    return {
        name
        for name, (model, field) in columns().items()
        if name not in KEPT and model._base_manager.filter(**{field.attname: user_id}).exists()
    }


def use_everything(dee, person):
    """Add to this when you add a table."""
    friend, user = person(), User.objects.get(id=dee.id)
    dee.follow(friend), friend.follow(dee), dee.mute(person()), friend.mute(dee)
    dee.block(person()), person().block(dee), dee.follow(person(protected=True))
    tweet = friend.tweet()
    friend.tweet(f"@{user.username}", visibility="mentioned")
    dee.like(tweet), dee.bookmark(tweet), upload(dee)
    dee.post("/v1/tweets", {"text": "hello"}, headers={"Idempotency-Key": "k"})
    dee.post("/api/v1/markers", {"home": {"last_read_id": tweet}})
    archives.bring(dee, archives.archive(archives.tweet(1)))
    archives.take(dee)
    poll = friend.tweet(poll={"options": ["yes", "no"], "expires_in": 600})
    dee.post(f"/v1/tweets/{poll}/vote", {"choices": [0]})
    dee.post("/v1/scheduled-tweets", {"text": "later", **LATER})
    for one, other in ((dee, friend), (friend, dee)):
        one.follow(other, body={"notify": True})
        one.post(f"/v1/users/{other.id}/note", {"note": "Kind."})
        one.post(f"/v1/lists/{one.post('/v1/lists', {'title': 'x'})['id']}/members/{other.id}")
    dee.post("/v1/filters", {"title": "x", "keywords": [{"keyword": "y"}]})
    dee.post("/v1/tags/tea/follow"), dee.post(f"/v1/tweets/{tweet}/mute")
    for one, other in ((dee, friend), (friend, dee)):
        AcceptedSender.objects.create(recipient_id=one.id, sender_id=other.id)
        community.DismissedSuggestion.objects.create(user_id=one.id, target_id=other.id)
    community.DismissedAnnouncement.objects.create(user=user, announcement_id=1)
    community.SignUpRecord.objects.create(user=user, agreed=True)
    community.StaffPick.objects.create(user=user)
    App().code()
    Identity.objects.create(user=user, issuer="https://id.example", subject="dee")
    ExternalAccount.objects.create(user=user, server=Server.objects.create(), external_id="1")
    dee.post("/v1/users/me/otp", {"password": PASSWORD})
    dee.edit(protected=True), person().follow(dee)
    drain()
    links.issue(Letter.Kind.RESET, user, user.email)
    sending.queue(Letter.Kind.APPROVED, user.email, user)
    user.groups.add(Group.objects.get_or_create(name="Moderators")[0])
    user.user_permissions.add(Permission.objects.first())


def test_every_table_is_erased_or_kept_for_a_stated_reason(dee, person, stored):
    use_everything(dee, person)
    assert in_use_by(dee.id) | set(KEPT) == set(columns())
    deletion.delete(int(dee.id))
    drain()
    assert in_use_by(dee.id) == set()


def test_erasing_an_account_holds_no_poll_back(dee):
    deletion.delete(int(dee.id))
    assert Job.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert progress.settled_until() > timezone.now() - timedelta(minutes=1)
