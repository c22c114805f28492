"""Pages that list tweets or people, and differ only in the service that they call."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts import access
from accounts.cache import Profile, Viewer
from accounts.graph import lists as graph
from accounts.preferences.models import Context
from core.paging.bounds import Bounds, Page
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.members import relationships
from pages.members.addresses import tweet_id_of
from pages.session import Member
from tweets import filter_contexts, lists

People = Callable[[Viewer, int, Bounds], Page[Profile, int]]

_PAGE = "pages/members/listing.html"


@frame.member_page
def bookmarks(request: HttpRequest, member: Member) -> HttpResponse:
    asked = PageQuery(Kind.BOOKMARKS, request.GET.get("cursor"))
    page = lists.bookmarks(member.viewer, asked.bounds())
    context = {
        "title": "Bookmarks",
        "when_empty": "Tweets that you bookmark are kept here. Only you see them.",
        "tweets": page.items,
        "next_cursor": asked.cursor_at(page.next),
    }
    return render(request, _PAGE, context)


@frame.member_page
def quotes(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    asked = PageQuery(Kind.TWEETS, request.GET.get("cursor"))
    page = lists.quotes(member.viewer, tweet_id_of(short_id), asked.bounds())
    context = {
        "title": "Quotes",
        "tweets": filter_contexts.apply(member.viewer, Context.THREAD, page.items),
        "next_cursor": asked.cursor_at(page.next),
    }
    return render(request, _PAGE, context)


@frame.member_page
def likers(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    return _people(request, member, "Liked by", Kind.LIKES, lists.likers, tweet_id_of(short_id))


@frame.member_page
def retweeters(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    tweet_id = tweet_id_of(short_id)
    return _people(request, member, "Retweeted by", Kind.TWEETS, lists.retweeters, tweet_id)


@frame.member_page
def followers(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    account = access.profile_named(username)
    title = f"Followers of @{account.username}"
    return _people(request, member, title, Kind.FOLLOWS, graph.followers, account.id)


@frame.member_page
def following(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    account = access.profile_named(username)
    title = f"Followed by @{account.username}"
    return _people(request, member, title, Kind.FOLLOWS, graph.following, account.id)


def _people(
    request: HttpRequest, member: Member, title: str, kind: Kind, service: People, of_id: int
) -> HttpResponse:
    asked = PageQuery(kind, request.GET.get("cursor"))
    page = service(member.viewer, of_id, asked.bounds())
    context = {
        "title": title,
        "rows": relationships.rows(member.viewer, page.items),
        "next_cursor": asked.cursor_at(page.next),
    }
    return render(request, _PAGE, context)
