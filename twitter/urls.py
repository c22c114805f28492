from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView

import integrations.admin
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


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    is_browsing = "text/html" in request.headers.get("Accept", "")
    if is_browsing and not request.path_info.startswith(API_PREFIXES):
        return pages.frame.no_such_page(request)
    return problems.no_such_route(request, exception)


handler400 = problems.bad_request
handler500 = answers.server_error
