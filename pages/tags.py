"""A hashtag's page, and following it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.preferences import tags
from accounts.preferences.cache import preferences_of
from accounts.preferences.models import Context
from core import once
from core.paging.cursors import Kind, PageQuery
from core.text.words import fold
from pages import frame, previews, session
from pages.session import Member
from search import engine, results, syntax
from tweets import filter_contexts

TWEETS_A_PAGE = 20


@frame.page
def tag(request: HttpRequest, name: str) -> HttpResponse:
    viewer = session.viewer_of(request)
    asked = PageQuery(Kind.TAG, request.GET.get("cursor"), TWEETS_A_PAGE)
    found = results.tagged(viewer, name, asked.limit, asked.position(engine.Position))
    name = name.removeprefix("#")
    context = {
        "preview": previews.of_tag(name),
        "name": name,
        "is_followed": fold(name) in preferences_of(viewer).tags,
        "tweets": filter_contexts.apply(viewer, Context.PUBLIC, found.items),
        "next_cursor": asked.cursor_at(found.next),
    }
    return render(request, "pages/tag.html", context)


@once.exempt
@frame.member_action
def follow(request: HttpRequest, member: Member, name: str) -> HttpResponse:
    name = syntax.hashtag_name(name)
    if request.POST.get("do") == "unfollow":
        tags.unfollow(member.id, name)
        return frame.redirect(f"/tags/{name}", f"You no longer follow #{name}.")
    tags.follow(member.id, name)
    return frame.redirect(f"/tags/{name}", f"Tweets with #{name} now come to your home.")
