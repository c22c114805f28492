"""The base of every /v1 view."""

from typing import Any

import msgspec
from django.http import HttpResponse
from rest_framework.request import Request

from api.http.view import Gate
from api.v1 import parsing

_encode = msgspec.json.Encoder().encode


def json(body: object, status: int = 200, content_type: str = "application/json") -> HttpResponse:
    content = _encode(body)
    response = HttpResponse(content, status=status, content_type=content_type)
    response["Content-Length"] = len(content)
    return response


def no_content() -> HttpResponse:
    response = HttpResponse(status=204)
    del response["Content-Type"]
    return response


class View(Gate):
    """Past the gate, the size of the body and the ids in the path are checked."""

    max_body_bytes = parsing.MAX_BODY_BYTES

    http_method_names = ["get", "head", "post", "patch", "delete"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request)
        parsing.check_size(request._request, self.max_body_bytes)
        for name, value in kwargs.items():
            if isinstance(value, parsing.BadId):
                raise value.problem(name)
