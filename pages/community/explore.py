"""Finding people and subjects: the front page, Explore, the directory and the first visit."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from accounts import users
from accounts.cache import ANONYMOUS, Viewer
from accounts.preferences.models import Context
from community.discovery import directory, suggestions, trends
from community.discovery.suggestions import Source, Suggestion
from community.site import announcements, cache
from core import once
from core.paging.bounds import Bounds
from core.paging.cursors import Kind, PageQuery
from pages import frame, session
from pages.community import about
from pages.members import relationships
from pages.members.relationships import Row
from pages.session import Member
from timelines import public
from tweets import filter_contexts

TRENDS = 10
TWEETS_ON_THE_FRONT_PAGE = 10
SUGGESTED_BESIDE_TWEETS = 3
SUGGESTED_ON_A_PAGE = 20


@frame.page
def front(request: HttpRequest) -> HttpResponse:
    """For visitors. Members go on to their home."""
    if session.member_of(request):
        return frame.redirect("/home")
    context = {
        "preview": about.preview(cache.current().name, "/"),
        "announcements": announcements.of(0),
        "trends": trends.tags(ANONYMOUS, TRENDS),
        "tweets": public.read(ANONYMOUS, Bounds(limit=TWEETS_ON_THE_FRONT_PAGE)).items,
        "signup": settings.SIGNUP,
    }
    return render(request, "pages/community/front.html", context | about.for_apps())


@frame.page
def explore(request: HttpRequest) -> HttpResponse:
    viewer, asked = session.viewer_of(request), PageQuery(Kind.PUBLIC, request.GET.get("cursor"))
    found = public.read(viewer, asked.bounds())
    context: dict[str, Any] = {
        "preview": about.preview("Explore", "/explore"),
        "tweets": filter_contexts.apply(viewer, Context.PUBLIC, found.items),
        "next_cursor": asked.cursor_at(found.next),
    }
    if not asked.cursor:
        context["trends"] = trends.tags(viewer, TRENDS)
        context["suggested"] = rows(viewer, suggestions.for_viewer(viewer, SUGGESTED_BESIDE_TWEETS))
    return render(request, "pages/community/explore.html", context)


@frame.page
def suggested(request: HttpRequest) -> HttpResponse:
    viewer = session.viewer_of(request)
    context = {
        "preview": about.preview("Whom to follow", "/explore/suggestions"),
        "suggested": rows(viewer, suggestions.for_viewer(viewer, SUGGESTED_ON_A_PAGE)),
        "may_dismiss": bool(viewer.id),
    }
    return render(request, "pages/community/suggestions.html", context)


@once.exempt
@frame.member_action
def dismiss(request: HttpRequest, member: Member, user_id: int) -> HttpResponse:
    suggestions.dismiss(member.viewer, user_id)
    return HttpResponse() if frame.is_partial(request) else frame.redirect("/explore/suggestions")


@frame.page
def people(request: HttpRequest) -> HttpResponse:
    viewer = session.viewer_of(request)
    asked = PageQuery(Kind.DIRECTORY, request.GET.get("cursor"))
    found = directory.newest(viewer, asked.bounds())
    context = {
        "preview": about.preview("Directory", "/directory"),
        "rows": relationships.rows(viewer, found.items),
        "next_cursor": asked.cursor_at(found.next),
        "is_listed": bool(viewer.id) and directory.is_listed(viewer.id),
    }
    return render(request, "pages/community/directory.html", context)


@once.exempt
@frame.member_action
def listing(request: HttpRequest, member: Member) -> HttpResponse:
    joins = request.POST.get("do") == "join"
    users.update(member.id, in_directory=joins)
    said = "You are in the directory." if joins else "You have left the directory."
    return frame.redirect(frame.next_path(request, "/directory"), said)


def first_visit(request: HttpRequest, member: Member) -> HttpResponse:
    viewer = member.viewer
    context = {
        "suggested": rows(viewer, suggestions.for_newcomer(viewer, SUGGESTED_ON_A_PAGE)),
        "is_listed": directory.is_listed(viewer.id),
        "here": "/welcome",  # The sign-up page draws this too.
    }
    return render(request, "pages/community/welcome.html", context)


welcome = frame.member_page(first_visit)


def rows(viewer: Viewer, found: list[Suggestion]) -> list[tuple[Row, str]]:
    """Each with why it is suggested."""
    shown = relationships.rows(viewer, [each.account for each in found])
    return list(zip(shown, map(_why, found), strict=True))


def _why(suggestion: Suggestion) -> str:
    if suggestion.source is Source.FOLLOWS:
        count = suggestion.followed_by
        return f"Followed by {count} {pluralize(count, 'person,people')} you follow"
    return "Staff pick" if suggestion.source is Source.STAFF else "Has posted lately"
