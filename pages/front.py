"""The front page, for visitors. Members go on to their home."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from pages import frame, session
from pages.previews import Preview


@frame.page
def front(request: HttpRequest) -> HttpResponse:
    if session.member_of(request):
        return frame.redirect("/home")
    base = settings.BASE_URL
    host = urlsplit(base).netloc
    context = {
        "preview": Preview(host, "Short posts, in the app of your choice.", f"{base}/"),
        "base_url": base,
        "server": host if base.startswith("https:") else base,
        "signup": settings.SIGNUP,
    }
    return render(request, "pages/front.html", context)
