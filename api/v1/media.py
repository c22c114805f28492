from django.http import HttpResponse
from rest_framework.request import Request

from accounts.limits import UPLOADING
from api.http import forms, multipart, parsing
from api.http.fields import Number, Text
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from attachments import limits, uploads
from attachments.media import Focus


class FocalPoint(forms.Form):
    x = Number(min_value=-1, max_value=1, help_text="From the left edge to the right.")
    y = Number(min_value=-1, max_value=1, help_text="From the bottom edge to the top.")


class MediaEdit(forms.Form):
    alt_text = Text(max_length=limits.MAX_ALT_TEXT, required=False, allow_blank=True)
    focus = FocalPoint(required=False, allow_null=True)

    def validate_focus(self, point: dict[str, float] | None) -> Focus | None:
        return Focus(**point) if point else None


class Uploads(View):
    limited = {"POST": UPLOADING}
    max_body_bytes = limits.MAX_VIDEO_BYTES + parsing.MAX_BODY_BYTES

    @operation(
        "upload_media",
        "Upload an image, a GIF or a video",
        shapes.Media,
        takes={"multipart/form-data": forms.NewMedia},
        status=201,
    )
    def post(self, request: Request) -> HttpResponse:
        with multipart.fields(request._request, self.max_body_bytes) as sent:
            form = parsing.checked(forms.NewMedia, sent)
            stored = uploads.store(self.viewer.id, form["file"], alt_text=form.get("alt_text", ""))
        return json(present.media(stored), 201)


class Upload(View):
    @operation("get_media", "An upload of yours, to see whether it is ready", shapes.Media)
    def get(self, request: Request, media_id: int) -> HttpResponse:
        return json(present.media(uploads.get(self.viewer.id, media_id)))

    @operation("edit_media", "Change an upload's alt text or focus", shapes.Media, takes=MediaEdit)
    def patch(self, request: Request, media_id: int) -> HttpResponse:
        changes = parsing.body(request, MediaEdit)
        return json(present.media(uploads.describe(self.viewer.id, media_id, **changes)))
