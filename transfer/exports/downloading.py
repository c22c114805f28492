"""An export's file as an HTTP response, for the API and for the page."""

from django.http import FileResponse, HttpRequest

from core import downloads
from transfer.exports import exporting
from transfer.models import Export

_CHUNK_BYTES = 256 * 1024


def response(request: HttpRequest, job: Export, content_type: str | None = None) -> FileResponse:
    answer = FileResponse(
        exporting.open_file(job),
        as_attachment=True,
        filename=exporting.file_name(job),
        content_type=content_type or ("text/csv" if job.list_kind else "application/zip"),
        headers={"Cache-Control": "no-store"},
    )
    answer.block_size = _CHUNK_BYTES
    downloads.offload(request, answer, job.file)
    return answer
