"""What every page has in common: who is signed in, limits, security headers and error pages."""

import functools
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie, requires_csrf_token
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from accounts import limits
from core import outages
from core.errors import Code, Problem
from core.ratelimit import addresses
from pages import session, unsent

Page = Callable[..., HttpResponse]

SIGN_IN = "/auth/sign_in"

_FLASH_COOKIE = "twite_flash"
_FLASH_SECONDS = 60
_HEADINGS = {404: "Nothing here", 429: "Too many requests", 503: "Back shortly"}


def page(view: Page) -> Page:
    """A page that is only read."""
    return require_http_methods(["GET", "HEAD"])(_framed(view))


def form_page(view: Page) -> Page:
    """A page with a form, which is posted to the page's own address."""
    return never_cache(require_http_methods(["GET", "HEAD", "POST"])(_framed(view)))


def member_page(view: Page) -> Page:
    """A page that only members read. The view gets the `session.Member` after the request."""
    return page(_for_members(view))


def member_form(view: Page) -> Page:
    """The same, for a page that has a form."""
    return form_page(_for_members(view))


def member_action(view: Page) -> Page:
    """The same, for a button that has no page of its own."""
    return never_cache(require_http_methods(["POST"])(_framed(_for_members(view))))


def takes_files(max_bytes: int) -> Callable[[Page], Page]:
    """Let members send a large body. `api.http.gate` reads these attributes."""

    def mark(view: Any) -> Any:
        view.max_body_bytes = max_bytes
        # It runs ahead of the CSRF middleware, and may show the sign-in form.
        refuse = _framed(_for_members(functools.partial(_too_large, max_bytes)))
        view.refuse_body = ensure_csrf_cookie(refuse)
        return view

    return mark


def redirect(path: str, message: str = "") -> HttpResponse:
    """The answer to a form that worked. The next page shows `message`."""
    response = HttpResponseRedirect(path, status=303)
    if message:
        response.set_signed_cookie(
            _FLASH_COOKIE,
            quote(message),
            max_age=_FLASH_SECONDS,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def next_path(request: HttpRequest, default: str) -> str:
    """Where the form or the link says to go afterwards, if that is on this site."""
    path = request.POST.get("next") or request.GET.get("next", "")
    is_ours = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours and "\0" not in path else default  # Postgres can store no NUL.


def is_partial(request: HttpRequest) -> bool:
    """Does htmx ask for a part of a page?"""
    return "HX-Request" in request.headers


def context(request: HttpRequest) -> dict[str, Any]:
    """The context processor: `member` in every template, and the `flash` of the last form."""
    return {"member": session.member_of(request), "flash": _flash(request)}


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
    if is_partial(request):
        text = " ".join(reasons(problem))
        return refused(HttpResponse(text, content_type="text/plain; charset=utf-8"), problem)
    context |= {
        "heading": _HEADINGS.get(problem.code.status, "That did not work"),
        "reasons": reasons(problem),
        "is_dead_link": problem.code is Code.INVALID_LINK,
        "is_reset": request.path_info == "/reset-password",
    }
    template = "pages/not_sent.html" if context.get("fields") else "pages/refusal.html"
    return refused(render(request, template, context), problem)


def refused(response: HttpResponse, problem: Problem) -> HttpResponse:
    # A 401 would have to name an HTTP authentication scheme.
    response.status_code = 400 if problem.code.status == 401 else problem.code.status
    if problem.retry_after:
        response["Retry-After"] = problem.retry_after
    return response


def _framed(view: Page) -> Page:
    @functools.wraps(view)
    def framed(request: HttpRequest, **parts: Any) -> HttpResponse:
        try:
            outages.check_room_for(request.method)
            _spend(request, session.identify(request))
            _check_ids(request)
            response = view(request, **parts)
        except Exception as error:
            problem = outages.as_problem(error)
            may_pass = problem.code in (Code.RATE_LIMITED, Code.UNAVAILABLE)
            response = refusal(
                request, problem, fields=unsent.fields_of(request) if may_pass else []
            )
        return _with_headers(request, response)

    return framed


def _check_ids(request: HttpRequest) -> None:
    """The converter `id` passes a malformed one on, as an object of the APIs' layer."""
    parts = request.resolver_match.kwargs.values() if request.resolver_match else ()
    if not all(isinstance(part, str | int | None) for part in parts):
        raise Problem(Code.NOT_FOUND, "There is no such page.")


def _spend(request: HttpRequest, member: session.Member | None) -> None:
    if member:
        limits.enforce(limits.MEMBER_PAGES, member.id, "pages")
    else:
        limit = limits.FORMS if request.method == "POST" else limits.PAGES
        limits.enforce(limit, addresses.of(request.META), limit.name)


def _with_headers(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    response.headers.setdefault("Content-Security-Policy", f"{policy()}; form-action 'self'")
    response.headers.setdefault("Cache-Control", "no-cache")  # So a delete shows at once.
    if settings.MEMBER_COOKIE_NAME in request.COOKIES or _FLASH_COOKIE in request.COOKIES:
        response["Cache-Control"] = "private, no-store"
    patch_vary_headers(response, ["Cookie"])
    is_shown = response.status_code == 200 and not is_partial(request)
    if is_shown and _FLASH_COOKIE in request.COOKIES:
        response.delete_cookie(_FLASH_COOKIE, samesite="Lax")
    return response


def _for_members(view: Page) -> Page:
    @functools.wraps(view)
    def for_members(request: HttpRequest, **parts: Any) -> HttpResponse:
        if member := session.member_of(request):
            return view(request, member, **parts)
        return _ask_to_sign_in(request)

    return for_members


def _ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    here = request.get_full_path()
    if is_partial(request):
        query = urlencode({"next": next_path(request, "/home")})
        return HttpResponseClientRedirect(f"{SIGN_IN}?{query}", status=403)
    if request.method != "POST":
        return redirect(f"{SIGN_IN}?{urlencode({'next': here})}")
    kept = {"next": here, "unsent": unsent.pack(unsent.fields_of(request)), "has_ended": True}
    return render(request, "pages/sign_in.html", kept, status=403)


def _too_large(max_bytes: int, request: HttpRequest, *_: Any, **parts: Any) -> HttpResponse:
    detail = f"This form takes at most {max_bytes // 2**20:,} MB. Go back, and send less."
    raise Problem(Code.TOO_LARGE, detail)


def _flash(request: HttpRequest) -> str:
    return unquote(request.get_signed_cookie(_FLASH_COOKIE, "", max_age=_FLASH_SECONDS) or "")


def policy(framed_by: str = "'none'") -> str:
    """The Content-Security-Policy. Scripts and styles come only from our own files."""
    ours = f"'self' blob: {settings.BASE_URL} {settings.MEDIA_URL}"
    return (
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; "
        f"img-src {ours}; media-src {ours}; base-uri 'none'; frame-ancestors {framed_by}"
    )


@_framed
def no_such_page(request: HttpRequest) -> HttpResponse:
    raise Problem(Code.NOT_FOUND, "There is no such page.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's CSRF_FAILURE_VIEW."""
    detail = "This form has expired, or came from another site. It needs a cookie to work."
    return _turn_away(request, Problem(Code.NOT_OWNER, detail), retry=True)


@requires_csrf_token
def cannot_serve(request: HttpRequest, problem: Problem) -> HttpResponse:
    """For a request that reaches no view here, and no middleware for pages.

    It may have reached another region's. With the same token, `core.once` knows the form again.
    """
    token = request.POST.get("csrfmiddlewaretoken")
    return _turn_away(request, problem, **({"csrf_token": token} if token else {}))


def _turn_away(request: HttpRequest, problem: Problem, **context: object) -> HttpResponse:
    # Only a form of our own is offered again: a click must not send another site's.
    is_ours = request.headers.get("Sec-Fetch-Site") == "same-origin"
    fields = unsent.fields_of(request) if is_ours else []
    return _with_headers(request, refusal(request, problem, fields=fields, **context))
