import msgspec
from django.http import HttpResponse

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
