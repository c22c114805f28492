from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView

import integrations.admin
import pages.failures
import pages.frame
from api import health, metrics
from api.http import problems
from api.http.middleware import API_PREFIXES
from api.mastodon import answers
from moderation.admin import site

integrations.admin.register(site)

urlpatterns = [
    path("v1/", include("api.v1.urls")),
    path("", include("api.oauth.urls")),
    path("", include("api.mastodon.urls")),
    path("", include("api.mastodon.discovery")),
    path("admin/", site.urls),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("metrics", metrics.scrape),
    path("", include("pages.urls")),
]


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_browsing(request):
        return pages.failures.bad_request()
    return problems.bad_request(request, exception)


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_browsing(request):
        return pages.frame.no_such_page(request)
    return problems.no_such_route(request, exception)


def handler500(request: HttpRequest) -> HttpResponse:
    return pages.failures.server_error() if _is_browsing(request) else answers.server_error(request)


def _is_browsing(request: HttpRequest) -> bool:
    wants_a_page = "text/html" in request.headers.get("Accept", "")
    return wants_a_page and not request.path_info.startswith(API_PREFIXES)
