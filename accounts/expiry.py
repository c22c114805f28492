"""Deleting expired codes, links, names, mutes, counters, apps and unconfirmed accounts."""

from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now

from accounts import deletion
from accounts.models import AuthorizationCode, FormerName, MailedLink, Mute, State, User
from accounts.oauth import registration
from core.models import SentForm, Tally

UNCONFIRMED_FOR = timedelta(days=7)
_ROWS_A_BATCH = 10_000
_ACCOUNTS_A_BATCH = 50


def purge_expired() -> None:
    for model in (AuthorizationCode, FormerName, MailedLink, Mute, SentForm, Tally):
        expired = model.objects.filter(expires_at__lte=Now())
        expired.filter(pk__in=expired.values("pk")[:_ROWS_A_BATCH]).delete()
    registration.purge_unused()
    stale = User.objects.filter(state=State.UNCONFIRMED, created_at__lte=Now() - UNCONFIRMED_FOR)
    with transaction.atomic():
        for user in stale.select_for_update(no_key=True, skip_locked=True)[:_ACCOUNTS_A_BATCH]:
            deletion.delete(user.id)
