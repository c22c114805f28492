"""The site as one cached record, which every page and letter reads."""

from collections.abc import Collection
from datetime import datetime

import msgspec
from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from community import models
from community.site.events import SiteChanged
from core.cache.records import Records

DEFAULT_NAME = "Twite"
DEFAULT_DESCRIPTION = "A Twite server. It works with Mastodon's apps, and does not federate."


class Rule(msgspec.Struct, frozen=True, array_like=True):
    id: int
    text: str
    hint: str


class Announcement(msgspec.Struct, frozen=True, array_like=True):
    id: int
    text: str
    published_at: datetime
    updated_at: datetime
    ends_at: datetime | None


class Site(msgspec.Struct, frozen=True, array_like=True):
    own_name: str = ""
    own_description: str = ""
    accent: str = ""
    contact_email: str = ""
    proof_of_work: bool = False
    logo_name: str = ""
    documents: tuple[str, ...] = ()  # The kinds that have been written.
    rules: tuple[Rule, ...] = ()
    announced: tuple[Announcement, ...] = ()  # Some may have ended since: read `announcements`.

    @property
    def name(self) -> str:
        return self.own_name or DEFAULT_NAME

    @property
    def description(self) -> str:
        return self.own_description or DEFAULT_DESCRIPTION

    @property
    def logo_path(self) -> str | None:
        return f"/site/logo/{self.logo_name}" if self.logo_name else None

    @property
    def logo_url(self) -> str | None:
        return self.logo_path and settings.BASE_URL + self.logo_path

    @property
    def picture_url(self) -> str | None:
        """The logo for phone apps and link previews, which cannot draw SVG."""
        return None if self.logo_name.endswith(".svg") else self.logo_url

    @property
    def announcements(self) -> list[Announcement]:
        """Newest first."""
        now = timezone.now()
        return [each for each in self.announced if each.ends_at is None or each.ends_at > now]

    @property
    def asks_agreement(self) -> bool:
        return bool(self.rules or set(self.documents) - {models.Document.Kind.ABOUT})


NOT_ENDED = Q(ends_at=None) | Q(ends_at__gt=Now())
_COLUMNS = ("name", "description", "accent", "contact_email", "proof_of_work", "logo_name")
_KEY = 1


def _load(keys: Collection[int]) -> dict[int, Site]:
    rules = models.Rule.objects.order_by("position", "id").values_list(*Rule.__struct_fields__)
    announced = models.Announcement.objects.filter(NOT_ENDED).order_by("-id")
    site = msgspec.structs.replace(
        Site(*models.SiteSettings.objects.values_list(*_COLUMNS).first() or ()),
        documents=tuple(models.Document.objects.values_list("kind", flat=True)),
        rules=tuple(Rule(*row) for row in rules),
        announced=tuple(
            Announcement(*row) for row in announced.values_list(*Announcement.__struct_fields__)
        ),
    )
    return {_KEY: site}


_SITE = Records("site", Site, _load)


def current() -> Site:
    return _SITE.get_many([_KEY])[_KEY]


def refresh(event: SiteChanged) -> None:
    _SITE.refresh(_KEY)
