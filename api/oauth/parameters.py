"""A request's parameters, wherever the app has put them: query, JSON, form or multipart."""

import io
import json
import re
from typing import Any

from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError

from api.v1.parsing import MAX_BODY_BYTES, check_size, raw_body
from core.errors import Code, Problem, invalid

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Parameters:
    def __init__(self, request: HttpRequest) -> None:
        self._values = _fields(request.GET) | _body(request)

    def text(self, name: str) -> str:
        """Empty if it is absent."""
        texts = self._texts(name)
        if len(set(texts)) > 1:
            raise invalid(name, "Give one value.")
        return texts[0] if texts else ""

    def words(self, name: str) -> list[str]:
        """From an array, or from between spaces and newlines."""
        return " ".join(self._texts(name)).split()

    def _texts(self, name: str) -> list[str]:
        value = self._values.get(name)
        texts = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(text, str) and not _NOT_TEXT.search(text) for text in texts):
            raise invalid(name, "This must be text.")
        return texts


def _fields(form: QueryDict) -> dict[str, Any]:
    return {name.removesuffix("[]"): values for name, values in form.lists()}


def _body(request: HttpRequest) -> dict[str, Any]:
    check_size(request, MAX_BODY_BYTES)
    if not (raw := raw_body(request)):
        return {}
    try:
        if request.content_type == "multipart/form-data":
            meta = {"CONTENT_TYPE": request.META["CONTENT_TYPE"], "CONTENT_LENGTH": len(raw)}
            return _fields(MultiPartParser(meta, io.BytesIO(raw), [], "utf-8").parse()[0])
        # Going by the body, because `curl -d` calls JSON a form.
        if request.content_type != "application/json" and not raw.startswith(b"{"):
            return _fields(QueryDict(raw, encoding="utf-8"))
        value = json.loads(raw.decode("utf-8-sig"))
    except (MultiPartParserError, ValueError, RecursionError) as error:
        raise Problem(Code.MALFORMED_REQUEST, f"The body could not be read: {error}.") from None
    if not isinstance(value, dict):
        raise Problem(Code.MALFORMED_REQUEST, "The body must be a JSON object.")
    return value
