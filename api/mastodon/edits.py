"""Reading an edit of a status, and showing its history."""

from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from api.http import forms, parsing
from api.http.params import Params
from api.mastodon import media, polls, present, quotes
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import invalid
from tweets.edits import history
from tweets.edits.editing import Edit
from tweets.hydration import ShownTweet

_SHOWN = ("content", "spoiler_text", "sensitive", "account", "media_attachments", "emojis", "quote")


def words(params: Params) -> dict[str, Any]:
    """The text, content warning and language of a new status or an edit, checked."""
    fields = {
        "text": params.text("status") or "",
        "content_warning": params.text("spoiler_text") or None,
        "language": params.text("language"),
    }
    return parsing.checked(forms.NewStatus, fields)


def asked(params: Params) -> Edit:
    """An app sends the whole status, so what it leaves out is removed, except for its settings."""
    sent = words(params)
    return Edit(
        text=sent["text"],
        content_warning=sent["content_warning"] or "",
        language=sent["language"] or None,
        sensitive=bool(params.flag("sensitive")),
        media_ids=params.ids("media_ids"),
        poll=polls.asked(params),
        quote_policy=quotes.asked_policy(params),
        descriptions=_descriptions(params),
        is_from_mastodon_app=True,
    )


def _descriptions(params: Params) -> dict[int, dict[str, Any]]:
    found = {}
    for sent in params.nested("media_attributes"):
        if (media_id := sent.id("id")) is None:
            raise invalid("media_attributes", "Each needs the id of an attachment.")
        if changes := media.changes(sent.text("description"), sent.text("focus")):
            found[media_id] = changes
    return found


class History(View):
    public = ("GET",)
    scopes = {"GET": "read:statuses"}

    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        """Oldest first."""
        return json([self._present(each) for each in reversed(history.read(self.viewer, tweet_id))])

    def _present(self, shown: ShownTweet) -> dict[str, Any]:
        status = present.status(self.viewer, shown)
        version = {name: getattr(status, name) for name in _SHOWN}
        version["created_at"] = status.edited_at or status.created_at
        if poll := shown.tweet.poll:
            version["poll"] = {"options": [{"title": option} for option in poll.options]}
        return version
