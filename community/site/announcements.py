"""Announcements as a member sees them."""

from typing import NamedTuple

from community.models import DismissedAnnouncement
from community.site import cache, markdown
from core.errors import not_found


class Shown(NamedTuple):
    announcement: cache.Announcement
    is_read: bool

    @property
    def html(self) -> str:
        return markdown.as_html(self.announcement.text)


def of(user_id: int, site: cache.Site | None = None) -> list[Shown]:
    """Newest first. With none running, or for a visitor, whose id is 0, it runs no query."""
    running = (site or cache.current()).announcements
    dismissed = DismissedAnnouncement.objects.filter(
        user_id=user_id, announcement_id__in=[each.id for each in running]
    )
    read = set(dismissed.values_list("announcement_id", flat=True)) if user_id else set()
    return [Shown(each, each.id in read) for each in running]


def dismiss(user_id: int, announcement_id: int) -> None:
    if not any(each.id == announcement_id for each in cache.current().announcements):
        raise not_found("announcement")
    dismissal = DismissedAnnouncement(user_id=user_id, announcement_id=announcement_id)
    DismissedAnnouncement.objects.bulk_create([dismissal], ignore_conflicts=True)
