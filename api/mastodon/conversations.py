"""Conversations, which apps show as private mentions or direct messages."""

from collections.abc import Sequence
from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.cache import Viewer
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.view import STATUSES_A_PAGE, View
from tweets.conversations import reading
from tweets.conversations.reading import ShownConversation


def entities_of(
    viewer: Viewer, found: Sequence[ShownConversation], *, with_status: bool = True
) -> list[dict[str, object]]:
    statuses = present.statuses(viewer, [each.last_tweet for each in found])
    return [
        {
            "id": str(each.id),
            "unread": each.unread,
            "accounts": present.accounts(each.participants),
            "last_status": status if with_status else None,
        }
        for each, status in zip(found, statuses, strict=True)
    ]


class ConversationView(View):
    scopes = {
        "GET": "read:statuses",
        "POST": "write:conversations",
        "DELETE": "write:conversations",
    }

    def show(self, found: Sequence[ShownConversation]) -> list[dict[str, object]]:
        return entities_of(self.viewer, found, with_status=self.may_read_tweets)


class Conversations(ConversationView):
    def get(self, request: Request) -> HttpResponse:
        return self.page(partial(reading.page, self.viewer), self.show, STATUSES_A_PAGE)


class Conversation(ConversationView):
    def delete(self, request: Request, conversation_id: int) -> HttpResponse:
        reading.remove(self.viewer, conversation_id)
        return json({})


class Read(ConversationView):
    is_read = True

    def post(self, request: Request, conversation_id: int) -> HttpResponse:
        return json(self.show([reading.set_read(self.viewer, conversation_id, self.is_read)])[0])


class Unread(Read):
    is_read = False


class Timeline(ConversationView):
    def get(self, request: Request) -> HttpResponse:
        return self.statuses(partial(reading.timeline, self.viewer))
