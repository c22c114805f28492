from django.urls import include, path
from django.views.generic import RedirectView

import pages.consent
import pages.joining
import pages.mailed
import pages.media
import pages.views
from api import health, problems

urlpatterns = [
    path("v1/", include("api.v1.urls")),
    path("media/<path:name>", pages.media.serve),
    path("", include("api.oauth.urls")),
    path("oauth/authorize", pages.consent.authorize),
    path("auth/sign_up", pages.joining.sign_up),
    path("t/<str:short_id>", pages.views.tweet),
    path("confirm-email", pages.mailed.confirm_email),
    path("reset-password", pages.mailed.reset_password),
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("", RedirectView.as_view(pattern_name="docs")),
]

handler400 = problems.bad_request
handler404 = problems.no_such_route
handler500 = problems.server_error
