"""The pages of last resort. They ask no server for anything, as that may be what failed."""

from django.http import HttpResponse
from django.template.loader import render_to_string

from pages import frame


def bad_request() -> HttpResponse:
    return _page(400, "That did not work", "The request could not be read. Check the address.")


def server_error() -> HttpResponse:
    detail = "The fault is on our side, and is in the log. Go back, and try again shortly."
    return _page(500, "Something went wrong", detail)


def _page(status: int, heading: str, detail: str) -> HttpResponse:
    html = render_to_string("pages/failure.html", {"heading": heading, "detail": detail})
    headers = {"Content-Security-Policy": frame.policy(), "Cache-Control": "no-store"}
    return HttpResponse(html, status=status, headers=headers)
