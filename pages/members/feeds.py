"""Home and lists' timelines, and the poll that says what is new since a page was loaded."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.cache import Viewer
from accounts.preferences import lists
from accounts.preferences.models import Context
from core.paging import cursors
from core.paging.bounds import TOP
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.members import composing
from pages.members.addresses import id_in
from pages.session import Member
from timelines import feed, home
from timelines.lists import ListFeed
from tweets import filter_contexts

TWEETS_A_PAGE = 20
MOST_COUNTED = 20


@frame.member_page
def home_page(request: HttpRequest, member: Member) -> HttpResponse:
    context = _page(request, member, home.Home(member.viewer))
    if "cursor" not in request.GET:
        context |= composing.inline(member)
    return render(request, "pages/members/home.html", context)


@frame.member_page
def list_page(request: HttpRequest, member: Member, list_id: int) -> HttpResponse:
    context = _page(request, member, ListFeed(member.viewer, list_id), list=list_id)
    context["list"] = lists.get(member.id, list_id)
    return render(request, "pages/members/list.html", context)


@frame.member_page
def news(request: HttpRequest, member: Member) -> HttpResponse:
    """The navigation's unread counts and, for a feed, how many tweets have come."""
    viewer, list_id = member.viewer, id_in(request, "list")
    context: dict[str, object] = {"path": f"/lists/{list_id}" if list_id else "/home"}
    if mark := request.GET.get("since"):
        timeline = ListFeed(viewer, list_id) if list_id else home.Home(viewer)
        count = _count_new(viewer, timeline, mark)
        context |= {"count": min(count, MOST_COUNTED), "is_more": count > MOST_COUNTED}
    return render(request, "pages/members/news.html", context)


def _page(
    request: HttpRequest, member: Member, timeline: feed.Feed, **which: int
) -> dict[str, object]:
    asked, start = PageQuery(Kind.HOME, request.GET.get("cursor"), TWEETS_A_PAGE), feed.Position()
    if asked.cursor:
        before, *held = cursors.decode(
            Kind.HOME, asked.cursor, sizes=range(1, 2 + feed.REPEAT_SPAN)
        )
        start = feed.Position(before, held=tuple(held))
    page, since = timeline.read(start, asked.limit, viewer_as_of=member.loaded_at)
    context: dict[str, object] = {
        "tweets": filter_contexts.apply(member.viewer, Context.HOME, page.items),
        "next_cursor": asked.cursor_at(page.next and (page.next.before, *page.next.held)),
    }
    if not asked.cursor:
        # A poll goes back to the horizon and may repeat tweets, so the mark lists those shown.
        ids = [each.tweet.id for each in page.items]
        since = max(since, min(ids)) if page.next and ids else since
        mark = cursors.encode(Kind.POLL, since, *(each for each in ids if each > since))
        context["news_query"] = urlencode({"since": mark, **which})
    return context


def _count_new(viewer: Viewer, timeline: feed.Feed, mark: str) -> int:
    sizes = range(1, 2 + TWEETS_A_PAGE)
    since, *shown = cursors.decode(Kind.POLL, mark, sizes=sizes, field="since")
    page, _ = timeline.read(feed.Position(TOP, since), len(shown) + MOST_COUNTED + 1)
    tweets = filter_contexts.apply(viewer, Context.HOME, page.items)
    return sum(each.tweet.id not in shown and each.author.id != viewer.id for each in tweets)
