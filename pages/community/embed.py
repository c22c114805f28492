"""A tweet in a frame on another site."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_exempt

from accounts.cache import ANONYMOUS
from core.errors import Code, Problem
from idgen import base62
from pages import frame
from tweets import hydration


@xframe_options_exempt
@frame.page
def tweet(request: HttpRequest, short_id: str) -> HttpResponse:
    """As a visitor sees it, whoever is signed in, so it has no button to trick a click onto."""
    shown = None
    try:
        shown = hydration.visible_original(ANONYMOUS, base62.parse(short_id) or 0)
    except Problem as problem:
        if problem.code is not Code.NOT_FOUND:
            raise
    context = {"shown": shown, "member": None}
    response = render(request, "pages/community/embed.html", context, status=200 if shown else 404)
    response["Content-Security-Policy"] = f"{frame.policy(framed_by='*')}; form-action 'none'"
    return response
