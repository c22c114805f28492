"""Files that only moderators may see: evidence, and the media of what is hidden from the public."""

from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404

from attachments import files
from core import downloads
from moderation import staff
from moderation.admin.decisions import moderator_of
from moderation.models import Evidence


def upload(request: HttpRequest, name: str) -> FileResponse:
    if files.owner_of(name) is None:
        raise Http404
    return _serve(request, name)


def evidence(request: HttpRequest, pk: int, at: int) -> FileResponse:
    allowed = Evidence.objects.filter(staff.may_act_filter(moderator_of(request), "case__account"))
    copies = get_object_or_404(allowed, id=pk).files or []
    if at >= len(copies):
        raise Http404
    return _serve(request, copies[at]["name"])


def _serve(request: HttpRequest, name: str) -> FileResponse:
    # A video that was copied before its conversion has no known type, and is only downloaded.
    content_type = files.CONTENT_TYPES.get(name.rpartition(".")[2])
    try:
        files.size(name)  # An empty one counts as missing.
        content = files.open_file(name)
    except FileNotFoundError:
        raise Http404 from None
    response = FileResponse(
        content,
        content_type=content_type or "application/octet-stream",
        as_attachment=content_type is None,
    )
    response["Content-Security-Policy"] = "default-src 'none'; media-src 'self'; sandbox"
    downloads.offload(request, response, name)
    return response
