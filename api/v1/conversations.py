from typing import Annotated

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from tweets.conversations import reading


class Conversation(Struct):
    """The mentioned-only tweets of one thread, among the same people."""

    id: shapes.Id
    participants: Annotated[
        list[shapes.User], Meta(description="Without you, unless there is nobody else.")
    ]
    last_tweet: shapes.Tweet
    unread: bool


class ConversationList(Struct):
    data: list[Conversation]
    next_cursor: shapes.NextCursor


class Conversations(View):
    @operation("list_conversations", "Your conversations, the latest first", ConversationList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.TWEETS)
        page = reading.page(self.viewer, asked.bounds())
        data = [
            Conversation(
                id=str(each.id),
                participants=[present.user(account) for account in each.participants],
                last_tweet=present.tweet(each.last_tweet),
                unread=each.unread,
            )
            for each in page.items
        ]
        return json(ConversationList(data, asked.cursor_at(page.next)))


class OneConversation(View):
    @operation("remove_conversation", "Remove a conversation from your list", None)
    def delete(self, request: Request, conversation_id: int) -> HttpResponse:
        reading.remove(self.viewer, conversation_id)
        return no_content()


class Read(View):
    @operation("read_conversation", "Mark a conversation as read", None)
    def post(self, request: Request, conversation_id: int) -> HttpResponse:
        reading.set_read(self.viewer, conversation_id, True)
        return no_content()
