"""What the `community` package adds to a member's home."""

from typing import Any

from django import template

from community.discovery import suggestions
from community.site import announcements
from pages.community import explore

register = template.Library()

SUGGESTED_AT_HOME = 5


@register.inclusion_tag("pages/community/above_home.html", takes_context=True)
def above_home(context: template.Context) -> dict[str, Any]:
    """Announcements until they are dismissed, and people to follow until someone is followed."""
    member = context["member"]
    viewer = member.viewer
    found = [] if viewer.following else suggestions.for_newcomer(viewer, SUGGESTED_AT_HOME)
    unread = [each for each in announcements.of(member.id, context["site"]) if not each.is_read]
    return {
        "request": context["request"],
        "member": member,
        "announcements": unread,
        "may_dismiss_announcements": True,
        "suggested": explore.rows(viewer, found),
    }
