from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.limits import UPLOADING
from api.http import parsing
from api.http.params import Params
from api.mastodon import present
from api.mastodon.answers import json, lacking
from api.mastodon.view import View
from attachments import limits, removal, uploads
from attachments.media import Focus, Media
from core.errors import invalid


class Uploads(View):
    """Version 1, whose callers do not poll. They may post a video that is still processing."""

    scopes = {"POST": "write:media"}
    limited = {"POST": UPLOADING}
    max_body_bytes = limits.MAX_VIDEO_BYTES + parsing.MAX_BODY_BYTES

    def post(self, request: Request) -> HttpResponse:
        return json(present.attachment(self.store()))

    def store(self) -> Media:
        with self.params_with_files() as params:
            file = params.file("file")
            if file is None:
                raise invalid("file", "Send the file as a multipart part with this name.")
            return uploads.store(self.viewer.id, file, **_description(params))


class UploadsV2(Uploads):
    def post(self, request: Request) -> HttpResponse:
        return _progress(self.store(), if_processing=202)


class Upload(View):
    scopes = dict.fromkeys(("GET", "PUT", "DELETE"), "write:media")
    max_body_bytes = limits.MAX_IMAGE_BYTES  # So that a thumbnail is refused as such.

    def get(self, request: Request, media_id: int) -> HttpResponse:
        return _progress(uploads.get(self.viewer.id, media_id), if_processing=206)

    def put(self, request: Request, media_id: int) -> HttpResponse:
        if changes := _description(self.params):
            uploads.describe(self.viewer.id, media_id, **changes)
        return _progress(uploads.get(self.viewer.id, media_id), if_processing=200)

    def delete(self, request: Request, media_id: int) -> HttpResponse:
        removal.discard_unused(self.viewer.id, media_id)
        return json({})


def _description(params: Params) -> dict[str, Any]:
    if params.has("thumbnail"):
        raise lacking("thumbnail", "custom thumbnails")
    return changes(params.text("description"), params.text("focus"))


def changes(description: str | None, focus: str | None) -> dict[str, Any]:
    """Those that were sent, as `uploads.describe` takes them."""
    sent = {"alt_text": description, "focus": _focus(focus)}
    return {name: value for name, value in sent.items() if value is not None}


def _focus(text: str | None) -> Focus | None:
    if not text:
        return None
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise invalid("focus", "Give two numbers from -1 to 1, as in 0.5,-0.25.") from None
    return Focus(x, y)


def _progress(media: Media, *, if_processing: int) -> HttpResponse:
    if media.state == "failed":
        raise invalid("file", media.error)
    attachment = present.attachment(media)
    attachment.url = media.url
    return json(attachment, 200 if media.url else if_processing)
