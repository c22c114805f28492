"""Who gets in, and which routes there are. Django's other admin routes are left out."""

import functools
from collections.abc import Callable
from typing import Any, cast

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, include, path, reverse
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from accounts.models import User
from community.site import cache
from core import outages
from core.errors import Code
from moderation import staff
from moderation.admin import dashboard, files, signin
from moderation.admin.base import BaseAdmin

# No inline script can run, whatever a tweet says.
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


class Site(admin.AdminSite):
    site_url = None

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        name = f"{cache.current().name} moderation"
        return super().each_context(request) | {"site_header": name, "site_title": name}

    def has_permission(self, request: HttpRequest) -> bool:
        user = request.user
        return isinstance(user, User) and staff.is_moderator(user) and signin.is_current(request)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @functools.wraps(view)
        def enrolled(request: HttpRequest, **kwargs: Any) -> Any:
            if signin.must_enrol(request) and request.path != reverse("admin:two_factor"):
                return redirect("admin:two_factor")
            return view(request, **kwargs)

        return _guarded(super().admin_view(enrolled))

    def get_urls(self) -> list[URLResolver | URLPattern]:
        def page(view: Callable[..., HttpResponse]) -> Any:
            return self.admin_view(functools.partial(view, self))

        sign_in = _guarded(never_cache(functools.partial(signin.sign_in, self)))
        return [
            path("", page(dashboard.page), name="index"),
            path("login/", sign_in, name="login"),
            path("logout/", signin.sign_out, name="logout"),
            path("two-factor/", page(signin.two_factor), name="two_factor"),
            path("jsi18n/", require_safe(self.admin_view(self.i18n_javascript)), name="jsi18n"),
            path("media/<path:name>", self.admin_view(files.upload), name="upload"),
            path("evidence/<int:pk>/<int:at>", self.admin_view(files.evidence), name="evidence"),
            *(path(f"{slugify(each.title)}/", include(each.urls)) for each in self._screens()),
        ]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menu, by task and not by Django app."""
        sections: dict[str, list[dict[str, Any]]] = {}
        for screen in self._screens():
            if screen.has_view_permission(request):
                entry = {"name": screen.title, "url": screen.list_url()}
                sections.setdefault(screen.section, []).append(entry)
        return [{"name": name, "screens": screens} for name, screens in sections.items()]

    def _screens(self) -> list[BaseAdmin[Any]]:
        return cast(list[BaseAdmin[Any]], list(self._registry.values()))


def _guarded(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @functools.wraps(view)
    @require_http_methods(["GET", "HEAD", "POST"])
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            response = view(request, **kwargs)
        except Exception as error:
            problem = outages.as_problem(error)
            if problem.code is not Code.UNAVAILABLE:
                raise
            headers = {"Retry-After": "1", "Cache-Control": "no-store"}
            response = HttpResponse(problem.detail, "text/plain", status=503, headers=headers)
        response.setdefault("Content-Security-Policy", _POLICY)
        return response

    return guarded
