from django.http import HttpResponse
from rest_framework.request import Request

from accounts.limits import UPLOADING
from api.http import forms, multipart, parsing
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from attachments import limits, uploads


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
