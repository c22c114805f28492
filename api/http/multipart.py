"""Reading a multipart body, whose files go to temporary ones."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParser, MultiPartParserError

from api.http.parsing import BodyStream
from core import disk
from core.errors import Code, Problem, invalid


@contextmanager
def fields(request: HttpRequest, max_bytes: int) -> Iterator[dict[str, Any]]:
    """Text fields and files by name. The files last as long as the block."""
    with parts(request, max_bytes) as (texts, files):
        yield {**texts.dict(), **files.dict()}


@contextmanager
def parts(request: HttpRequest, max_bytes: int) -> Iterator[tuple[Any, Any]]:
    """The same, apart, and with every value of a field that is repeated."""
    if request.content_type != "multipart/form-data":
        raise Problem(Code.UNSUPPORTED_MEDIA_TYPE, "Send `Content-Type: multipart/form-data`.")
    # The parser only asks whether the length is zero, which for a chunked body nobody knows.
    meta = {"CONTENT_TYPE": request.META["CONTENT_TYPE"], "CONTENT_LENGTH": max_bytes}
    body: Any = BodyStream(request, max_bytes)
    spool = _Spool()
    try:
        texts, files = MultiPartParser(meta, body, [spool], "utf-8").parse()
    except OSError:
        spool.upload_interrupted()  # Frees its room now.
        raise
    except MultiPartParserError as error:
        raise Problem(Code.MALFORMED_REQUEST, f"The body is not multipart: {error}") from None
    with ExitStack() as opened:
        for _, sent in files.lists():
            for file in sent:
                opened.enter_context(file)
        for name, sent in files.lists():
            if len(sent) > 1:
                raise invalid(name, "Send one file in each request.")
        yield texts, files


class _Spool(TemporaryFileUploadHandler):
    def new_file(self, field_name: str, file_name: str, *args: Any, **kwargs: Any) -> None:
        disk.temp_folder()
        # Django would end the temporary file's name as the client ended this one.
        super().new_file(field_name, "upload", *args, **kwargs)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        disk.temp_folder(len(raw_data))
        super().receive_data_chunk(raw_data, start)
