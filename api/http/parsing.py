"""Reading ids, query strings and bodies. Whatever is wrong with one, the client is told what."""

import functools
import json
from typing import Any, NoReturn

from django.http import HttpRequest
from django.urls import register_converter
from rest_framework.request import Request
from rest_framework.serializers import Serializer, ValidationError, as_serializer_error

from core.errors import Code, Problem, invalid
from idgen import MAX_ID

MAX_BODY_BYTES = 64 * 1024
DEFAULT_LIMIT = 20
MAX_LIMIT = 100
MAX_IDEMPOTENCY_KEY = 255
ID_RULE = "An id is a string of decimal digits, below 2^63."


def parse_id(text: str) -> int | None:
    is_number = text.isascii() and text.isdigit() and len(text) <= 19
    return int(text) if is_number and int(text) <= MAX_ID else None


class BadId:
    """What the router gives for a malformed id. `View` refuses it before any handler runs."""

    def problem(self, name: str) -> Problem:
        return invalid(name, ID_RULE, code=Code.INVALID_ID)


class IdConverter:
    regex = "[^/]+"  # Wide, so that a bad id is named as such and not as an unknown route.

    def to_python(self, value: str) -> int | BadId:
        parsed = parse_id(value)
        return BadId() if parsed is None else parsed

    def to_url(self, value: int) -> str:
        return str(value)


register_converter(IdConverter, "id")


def idempotency_key(request: Request) -> str | None:
    key: str | None = request.META.get("HTTP_IDEMPOTENCY_KEY")
    if key is None or (0 < len(key) <= MAX_IDEMPOTENCY_KEY and key.isascii() and key.isprintable()):
        return key
    raise invalid("Idempotency-Key", f"Use 1-{MAX_IDEMPOTENCY_KEY} printable ASCII characters.")


def check_size(request: HttpRequest, max_bytes: int) -> None:
    declared = request.META.get("CONTENT_LENGTH") or "0"
    size = parse_id(declared)
    if size is None:
        raise Problem(Code.MALFORMED_REQUEST, "Content-Length is not a size.")
    if size > max_bytes:
        raise too_large(max_bytes)


def body(request: Request, form: type[Serializer[Any]]) -> dict[str, Any]:
    """The fields of the JSON body that `form` knows, checked."""
    return checked(form, json_object(request._request))


def checked(form: type[Serializer[Any]], fields: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(_instance_of(form).run_validation(fields))
    except ValidationError as error:
        errors = {field: _messages(found) for field, found in as_serializer_error(error).items()}
    detail = " ".join(f"{field}: {' '.join(found)}" for field, found in errors.items())
    raise Problem(Code.INVALID_INPUT, detail, errors=errors)


@functools.cache
def _instance_of(form: type[Serializer[Any]]) -> Serializer[Any]:
    """Shared, because a new one copies all its fields. So a form must keep no state."""
    return form()


def json_object(request: HttpRequest, max_bytes: int = MAX_BODY_BYTES) -> dict[str, Any]:
    raw = raw_body(request, max_bytes)
    if raw and request.content_type != "application/json":
        raise Problem(Code.UNSUPPORTED_MEDIA_TYPE, "Send `Content-Type: application/json`.")
    return decode_object(raw or b"{}")


def decode_object(raw: bytes) -> dict[str, Any]:
    try:
        value = json.loads(raw.decode("utf-8-sig"), parse_constant=_refuse_constant)
    except RecursionError:
        raise Problem(Code.MALFORMED_REQUEST, "The body is nested too deeply.") from None
    except ValueError as error:
        raise Problem(Code.MALFORMED_REQUEST, f"The body is not UTF-8 JSON: {error}.") from None
    if not isinstance(value, dict):
        raise Problem(Code.MALFORMED_REQUEST, "The body must be a JSON object.")
    return value


def raw_body(request: HttpRequest, max_bytes: int = MAX_BODY_BYTES) -> bytes:
    check_size(request, max_bytes)
    return BodyStream(request, max_bytes).read(max_bytes + 1)


class BodyStream:
    """The body up to a limit, chunked or not. Django takes a chunked one for empty."""

    def __init__(self, request: HttpRequest, max_bytes: int) -> None:
        meta = request.META
        is_chunked = "HTTP_TRANSFER_ENCODING" in meta and not meta.get("CONTENT_LENGTH")
        self._stream = meta["wsgi.input"] if is_chunked else request
        self._max_bytes, self._count = max_bytes, 0

    def read(self, size: int) -> bytes:
        try:
            chunk: bytes = self._stream.read(size)
        except OSError as error:
            raise Problem(Code.MALFORMED_REQUEST, f"The body could not be read: {error}.") from None
        self._count += len(chunk)
        if self._count > self._max_bytes:
            raise too_large(self._max_bytes)
        return chunk


def _messages(errors: Any) -> list[str]:
    if isinstance(errors, dict):  # A list field reports by position.
        return [f"[{at}] {text}" for at, found in errors.items() for text in _messages(found)]
    return [str(error) for error in errors]


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def too_large(max_bytes: int) -> Problem:
    return Problem(Code.TOO_LARGE, f"This route takes a body of at most {max_bytes:,} bytes.")
