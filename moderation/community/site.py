"""Editing the site's settings, documents, rules and announcements."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

import outbox
from accounts.models import User
from community import models
from community.models import Announcement, Document, Rule, SiteSettings
from community.site import colours
from community.site.cache import NOT_ENDED
from community.site.events import SiteChanged
from community.site.logo import Logo
from core import sql
from core.errors import Code, Problem, invalid, not_found
from moderation import audit, staff

_LABELS = {
    "name": "name",
    "description": "description",
    "accent": "accent colour",
    "contact_email": "contact address",
    "proof_of_work": "proof of work",
}


def configure(by: User, *, logo: Logo | None = None, **changes: str | bool) -> None:
    """A `logo` of None keeps the present one. Each setting that changes gets its own entry."""
    if accent := str(changes.get("accent", "")):
        if (parsed := colours.parse(accent)) is None:
            raise invalid("accent", "Give a colour such as #1565c0.")
        changes["accent"] = parsed
    if "name" in changes:  # One line, as it goes in the subjects of mail.
        changes["name"] = " ".join(str(changes["name"]).split())
    with _changing(by):
        row, _ = SiteSettings.objects.get_or_create()
        for field, value in changes.items():
            if (before := getattr(row, field)) != value:
                setattr(row, field, value)
                change = f"From {_said(before)} to {_said(value)}"
                audit.record(by, f"Change {_LABELS[field]}", "The site", change)
        if logo is not None and logo.name != row.logo_name:
            row.logo_name, row.logo = logo
            audit.record(by, "Change logo" if logo.name else "Remove logo", "The site")
        row.save()


def write(by: User, texts: Mapping[str, str]) -> None:
    """Documents by their kind. A blank one is removed."""
    with _changing(by):
        before = dict(Document.objects.values_list("kind", "text"))
        for kind, text in texts.items():
            if text == before.get(kind, ""):
                continue
            if text:
                Document(kind=kind, text=text, updated_at=timezone.now()).save()
            else:
                Document.objects.filter(kind=kind).delete()
            lengths = f"From {len(before.get(kind, '')):,} to {len(text):,} characters"
            verb = "Change document" if text else "Remove document"
            audit.record(by, verb, str(Document.Kind(kind).label), lengths)


def add_rule(by: User, *, text: str, hint: str = "", position: int | None = None) -> None:
    """At the end, unless a `position` is given."""
    with _changing(by):
        if Rule.objects.filter(text=text).exists():
            raise invalid("text", "This is a rule already.")
        if Rule.objects.count() >= models.MAX_RULES:
            raise Problem(Code.WRONG_STATE, f"A site has at most {models.MAX_RULES} rules.")
        last = Rule.objects.aggregate(last=Max("position", default=0))["last"]
        rule = Rule.objects.create(text=text, hint=hint, position=last + 1)
        _renumber(rule.id, position or rule.position)
        audit.record(by, "Add rule", text, hint)


def edit_rule(by: User, rule_id: int, *, text: str, hint: str, position: int | None) -> None:
    with _changing(by):
        if (rule := Rule.objects.filter(id=rule_id).first()) is None:
            raise not_found("rule")
        position = min(position or rule.position, Rule.objects.count())
        if (rule.text, rule.hint, rule.position) != (text, hint, position):
            Rule.objects.filter(id=rule_id).update(text=text, hint=hint)
            _renumber(rule_id, position)
            audit.record(by, "Change rule", text, f"It was number {rule.position}: {rule.text}")


def remove_rule(by: User, rule: Rule, reason: str = "") -> None:
    """Reports that cite it keep its words."""
    with _changing(by):
        if Rule.objects.filter(id=rule.id).delete()[0]:
            _renumber()
            audit.record(by, "Remove rule", rule.text, reason)


def announce(by: User, *, text: str, ends_at: datetime | None = None) -> None:
    with _changing(by, needs_superuser=False):
        _check_announcement(0, text, ends_at)
        now = timezone.now()
        Announcement.objects.create(text=text, ends_at=ends_at, published_at=now, updated_at=now)
        audit.record(by, "Announce", text)


def edit_announcement(by: User, row_id: int, *, text: str, ends_at: datetime | None) -> None:
    """Those who have dismissed it are not shown it again."""
    with _changing(by, needs_superuser=False):
        if (before := Announcement.objects.filter(id=row_id).first()) is None:
            raise not_found("announcement")
        if (before.text, before.ends_at) != (text, ends_at):
            _check_announcement(row_id, text, ends_at)
            changed = Announcement.objects.filter(id=row_id)
            changed.update(text=text, ends_at=ends_at, updated_at=timezone.now())
            audit.record(by, "Change announcement", text, f"It was: {before.text}")


def remove_announcement(by: User, announcement: Announcement, reason: str = "") -> None:
    with _changing(by, needs_superuser=False):
        if Announcement.objects.filter(id=announcement.id).delete()[0]:
            audit.record(by, "Remove announcement", announcement.text, reason)


@contextmanager
def _changing(by: User, *, needs_superuser: bool = True) -> Iterator[None]:
    """One change at a time, so that limits and numbering hold."""
    staff.check(by)
    if needs_superuser and not by.is_superuser:
        raise Problem(Code.NOT_OWNER, "Only a superuser can change this.")
    with transaction.atomic():
        sql.execute("SELECT pg_advisory_xact_lock(hashtext('community.site'))")
        yield
        outbox.emit(SiteChanged())


def _renumber(moved_id: int | None = None, position: int = 0) -> None:
    rules = list(Rule.objects.order_by("position", "id"))
    order = [rule for rule in rules if rule.id != moved_id]
    order[position - 1 : position - 1] = [rule for rule in rules if rule.id == moved_id]
    for number, rule in enumerate(order, start=1):
        rule.position = number
    Rule.objects.bulk_update(order, ["position"])


def _check_announcement(own_id: int, text: str, ends_at: datetime | None) -> None:
    if ends_at and ends_at <= timezone.now():
        raise invalid("ends_at", "This time has passed. It is in UTC.")
    others = Announcement.objects.filter(NOT_ENDED).exclude(id=own_id)
    if others.filter(text=text).exists():
        raise invalid("text", "This is announced already.")
    if others.count() >= (most := models.MAX_ANNOUNCEMENTS):
        raise Problem(Code.WRONG_STATE, f"At most {most} announcements run at once. Remove one.")


def _said(value: str | bool) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"“{value}”" if value else "the default"
