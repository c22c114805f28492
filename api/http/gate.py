"""Whether nginx may spool a large body to disk, decided before it reads any of it.

The gate gives no reasons. A request that it turns away reaches its view without the body, and the
view refuses it as it would without nginx.
"""

import logging
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple, cast

from django.conf import settings
from django.contrib import auth
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import Resolver404, resolve

from accounts.auth import browsers, tokens
from accounts.cache import Viewer
from accounts.oauth.scopes import cover
from api.http import bearer, parsing, problems
from api.http.view import BaseView
from attachments.limits import MAX_IMAGE_BYTES
from core import disk, outages
from core.errors import Code

log = logging.getLogger(__name__)

# In the WSGI environment of a request that has come without its body.
UNREAD = "twite.unread"
# The largest body of each spool in twitter/stack/nginx.conf.
SPOOLS_MIB = (4, 21, 201, 2048, 16385)
# Left for Postgres and the logs: this much, or a twentieth of a small disk.
RESERVE_BYTES = 2**30


class Pass(NamedTuple):
    sender_id: int  # An account, or a server key.
    max_bytes: int


class Gate(WSGIHandler):
    """Django's handler without middleware: the question is not logged or counted as a request."""

    def load_middleware(self, is_async: bool = False) -> None:
        """None is needed."""

    def get_response(self, request: HttpRequest) -> HttpResponse:
        try:
            headers = _verdict(request)
        except Exception as error:
            is_outage = outages.as_problem(error).code is Code.UNAVAILABLE
            headers = {"X-Twite-Spool": "full" if is_outage else "none"}
        # With a length, so that nginx keeps the connection.
        return HttpResponse(headers={**headers, "Content-Length": "0"})


def refusal(request: HttpRequest) -> HttpResponse | None:
    """For an unread body. The APIs' views check sizes themselves, and pages do not."""
    view = view_of(request)
    if view is None or api_class(view):
        return None
    if refuse := getattr(view, "refuse_body", None):  # See `pages.frame.takes_files`.
        request.POST = QueryDict()
        return cast(HttpResponse, refuse(request))
    return problems.respond(parsing.too_large(parsing.MAX_BODY_BYTES))


def _verdict(request: HttpRequest) -> dict[str, str]:
    declared = parsing.parse_id(request.META["CONTENT_LENGTH"])
    allowed = _pass_of(request)
    size = declared or (allowed.max_bytes if allowed else 0)
    if not (allowed and parsing.MAX_BODY_BYTES < size <= allowed.max_bytes):
        return {"X-Twite-Spool": "none"}
    if not _has_room(declared or 0):
        log.warning("Refused a body of up to %s bytes: the disk is nearly full.", f"{size:,}")
        return {"X-Twite-Spool": "full"}
    spool = f"{next(mib for mib in SPOOLS_MIB if size <= mib * 2**20)}m"
    uploader = f"{allowed.sender_id}-{spool}" if settings.RATE_LIMITS else ""
    return {"X-Twite-Spool": spool, "X-Twite-Uploader": uploader}


def _pass_of(request: HttpRequest) -> Pass | None:
    if request.path_info.startswith("/admin/"):
        return _staff_pass(request)
    view = view_of(request)
    if max_bytes := getattr(view, "max_body_bytes", 0):
        return _member_pass(request, max_bytes)
    view_class = api_class(view)
    max_bytes = getattr(view_class, "max_body_bytes", 0)
    if view_class is None or max_bytes <= parsing.MAX_BODY_BYTES:
        return None
    if server_key_id := getattr(view_class(), "server_key_id", None):
        return Pass(server_key_id(request), max_bytes)
    viewer = _sender(request, view_class())
    return Pass(viewer.id, max_bytes) if viewer else None


def _sender(request: HttpRequest, view: BaseView) -> Viewer | None:
    """The account whose token this is, if the view would go on to read the body."""
    method = request.method or ""
    token = bearer.token_of(request)
    if token is None or method not in view.allowed_methods:
        return None
    viewer, grant = tokens.authenticate(token)
    scope = view.scope_for(method)
    if not viewer.id or viewer.is_suspended or (scope and not cover(grant.scopes, scope)):
        return None
    if (action := view.limited.get(method)) and settings.ACTION_LIMITS:
        # Only a look: the view spends it, once the body has come.
        allowance = (limit := action.of(viewer)).spend(viewer.id)
        limit.refund(viewer.id)
        if allowance.exceeded:
            return None
    if method == "POST" and (check := getattr(view, "check_before_upload", None)):
        check(viewer.id)
    return viewer


def _member_pass(request: HttpRequest, max_bytes: int) -> Pass | None:
    key = request.COOKIES.get(settings.MEMBER_COOKIE_NAME)
    found = browsers.authenticate(key) if key and request.method == "POST" else None
    return Pass(found[0].id, max_bytes) if found else None


def _staff_pass(request: HttpRequest) -> Pass | None:
    store = import_module(settings.SESSION_ENGINE).SessionStore
    request.session = store(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(request)
    if not (user.pk and getattr(user, "is_staff", False)):
        return None
    logo = MAX_IMAGE_BYTES if request.path_info == "/admin/settings/" else 0
    return Pass(user.pk, settings.DATA_UPLOAD_MAX_MEMORY_SIZE + logo)


def view_of(request: HttpRequest) -> Callable[..., Any] | None:
    path = request.path_info
    try:
        return resolve(path if path.startswith("/admin/") else path.removesuffix("/") or "/").func
    except Resolver404:
        return None


def api_class(view: Callable[..., Any] | None) -> type[BaseView] | None:
    found = getattr(view, "view_class", None)
    return found if found and issubclass(found, BaseView) else None


def _has_room(size: int) -> bool:
    folder = settings.MEDIA_ROOT.parent
    free, total = disk.usage(folder)
    return free - size >= min(RESERVE_BYTES, total // 20) and disk.has_room(folder, size)
