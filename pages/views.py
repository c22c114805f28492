from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from accounts.cache import ANONYMOUS
from core import sql
from core.errors import Problem
from idgen import base62
from tweets.hydration import visible_original

# Nothing here needs a script, so none can run, whatever a tweet says.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; "
    f"img-src 'self' {settings.MEDIA_URL}; media-src 'self' {settings.MEDIA_URL}"
)


@require_safe
def tweet(request: HttpRequest, short_id: str) -> HttpResponse:
    """Where a tweet's `url` leads: the tweet as a stranger sees it."""
    shown, status = None, 200
    try:
        shown = visible_original(ANONYMOUS, base62.decode(short_id))
    except (Problem, ValueError):
        status = 404
    except sql.OUTAGES:
        status = 503
    response = render(
        request, "pages/tweet.html", {"shown": shown, "status": status}, status=status
    )
    response["Content-Security-Policy"] = _POLICY
    if status == 503:
        response["Retry-After"] = "1"
    return response
