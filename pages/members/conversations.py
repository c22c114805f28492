"""Conversations: mentioned-only tweets, shown as messages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.members import composing
from pages.session import Member
from tweets.conversations import messages, reading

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
    }
    return render(request, "pages/members/conversation.html", context)


@frame.member_action
def remove(request: HttpRequest, member: Member, conversation_id: int) -> HttpResponse:
    reading.remove(member.viewer, conversation_id)
    return frame.redirect("/conversations", "The conversation is off your list.")
