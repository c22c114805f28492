"""What every page has in common: a rate limit, a Content-Security-Policy and error pages."""

import functools
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from accounts import limits
from core import outages
from core.errors import Code, Problem
from core.ratelimit import addresses

Page = Callable[..., HttpResponse]

_HEADINGS = {404: "Nothing here", 429: "Too many requests", 503: "Back shortly"}


def page(view: Page) -> Page:
    """A page that is only read."""
    return require_http_methods(["GET", "HEAD"])(_framed(view))


def form_page(view: Page) -> Page:
    """A page with a form, which is posted to the page's own address."""
    return never_cache(require_http_methods(["GET", "HEAD", "POST"])(_framed(view)))


def reasons(problem: Problem) -> list[str]:
    """A problem's messages, without the API's field names."""
    sentences = [reason for each in (problem.errors or {}).values() for reason in each]
    if problem.code is Code.RATE_LIMITED and (wait := problem.retry_after):
        left = f"{-(-wait // 60)} minutes" if wait > 60 else "a minute" if wait > 5 else "a moment"
        return [f"{problem.detail} Try again in {left}."]
    if problem.code is Code.INVALID_CURSOR:
        return ["This link has been cut short or changed."]
    return sentences or [problem.detail]


def refusal(request: HttpRequest, problem: Problem, **context: object) -> HttpResponse:
    context |= {
        "heading": _HEADINGS.get(problem.code.status, "That did not work"),
        "reasons": reasons(problem),
        "is_dead_link": problem.code is Code.INVALID_LINK,
        "is_reset": request.path_info == "/reset-password",
    }
    return refused(render(request, "pages/refusal.html", context), problem)


def refused(response: HttpResponse, problem: Problem) -> HttpResponse:
    # A 401 would have to name an HTTP authentication scheme.
    response.status_code = 400 if problem.code.status == 401 else problem.code.status
    if problem.retry_after:
        response["Retry-After"] = problem.retry_after
    return response


def _framed(view: Page) -> Page:
    @functools.wraps(view)
    def framed(request: HttpRequest, **parts: Any) -> HttpResponse:
        limit = limits.FORMS if request.method == "POST" else limits.PAGES
        try:
            outages.check_room_for(request.method)
            limits.enforce(limit, addresses.of(request.META), limit.name)
            response = view(request, **parts)
        except Exception as error:
            response = refusal(request, outages.as_problem(error))
        response.headers.setdefault("Content-Security-Policy", f"{policy()}; form-action 'self'")
        response.headers.setdefault("Cache-Control", "no-cache")  # So a delete shows at once.
        return response

    return framed


def policy() -> str:
    """The Content-Security-Policy. No page needs a script, so it allows none."""
    ours = f"'self' {settings.BASE_URL} {settings.MEDIA_URL}"
    return (
        f"default-src 'none'; style-src 'self'; img-src {ours}; media-src {ours}; "
        "base-uri 'none'; frame-ancestors 'none'"
    )


@page
def no_such_page(request: HttpRequest) -> HttpResponse:
    raise Problem(Code.NOT_FOUND, "There is no such page.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's CSRF_FAILURE_VIEW."""
    detail = "This form has expired, or came from another site. It needs a cookie to work."
    return refusal(request, Problem(Code.NOT_OWNER, detail), retry=True)
