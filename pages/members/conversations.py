"""Conversations: mentioned-only tweets, shown as messages."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from core.paging import cursors
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.members import composing
from pages.session import Member
from tweets.conversations import messages, reading
from tweets.hydration import ShownTweet

MESSAGES_A_PAGE = 20


@frame.member_page
def index(request: HttpRequest, member: Member) -> HttpResponse:
    asked = PageQuery(Kind.TWEETS, request.GET.get("cursor"))
    page = reading.page(member.viewer, asked.bounds())
    context = {"conversations": page.items, "next_cursor": asked.cursor_at(page.next)}
    return render(request, "pages/members/conversations.html", context)


@frame.member_page
def show(request: HttpRequest, member: Member, conversation_id: int) -> HttpResponse:
    asked = PageQuery(Kind.TWEETS, request.GET.get("cursor"), MESSAGES_A_PAGE)
    conversation = reading.set_read(member.viewer, conversation_id, True)
    page = messages.of(member.viewer, conversation_id, asked.bounds())
    context = {
        "conversation": conversation,
        "tweets": page.items[::-1],
        "next_cursor": asked.cursor_at(page.next),
        **composing.inline(member, conversation.last_tweet, back=request.path),
        "verb": "Send",
        "draft_name": request.path,  # The form's own address changes with each message.
        "seen": "" if asked.cursor else _mark(page.items),
    }
    return render(request, "pages/members/conversation.html", context)


@frame.member_page
def arrivals(request: HttpRequest, member: Member, conversation_id: int) -> HttpResponse:
    """The messages that an open page lacks. It lists those that it has, as ids can come late."""
    mark, sizes = request.GET.get("seen", ""), range(1, MESSAGES_A_PAGE + 1)
    seen = cursors.decode(Kind.POLL, mark, sizes=sizes, field="seen")
    asked = PageQuery(Kind.TWEETS, None, MESSAGES_A_PAGE)
    page = messages.of(member.viewer, conversation_id, asked.bounds())
    # A delete brings older ones onto the newest page.
    new = [each for each in page.items if each.tweet.id > min(seen) and each.tweet.id not in seen]
    if not new:
        return HttpResponse(status=204)
    context = {
        "conversation": reading.set_read(member.viewer, conversation_id, True),
        "tweets": new[::-1],
        "gap_cursor": asked.cursor_at(page.next) if len(new) == len(page.items) else None,
        "seen": _mark(page.items),
        "here": f"/conversations/{conversation_id}",
    }
    response = render(request, "pages/members/messages.html", context)
    return trigger_client_event(response, "poll", {"target": "#poller"})  # For the unread count.


@frame.member_action
def remove(request: HttpRequest, member: Member, conversation_id: int) -> HttpResponse:
    reading.remove(member.viewer, conversation_id)
    return frame.redirect("/conversations", "The conversation is off your list.")


def _mark(shown: Sequence[ShownTweet]) -> str:
    return cursors.encode(Kind.POLL, *[each.tweet.id for each in shown] or [0])
