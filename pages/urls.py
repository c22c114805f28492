from django.urls import include, path, re_path
from django.views.generic import RedirectView

from pages import (
    consent,
    correction,
    joining,
    mailed,
    media,
    notices,
    profiles,
    signin,
    tags,
    threads,
)

urlpatterns = [
    path("media/<path:name>", media.serve),
    path("", include("pages.community.urls")),
    path("t/<str:short_id>", threads.tweet),
    path("@<str:username>", profiles.profile),
    path("tags/<str:name>", tags.tag),
    path("tags/<str:name>/follow", tags.follow),
    path("oauth/authorize", consent.authorize),
    path("auth/sign_in", signin.sign_in),
    path("auth/sign_out", signin.sign_out),
    path("auth/sign_up", joining.sign_up),
    path("invite/<str:code>", joining.invite),
    path("auth/setup", correction.correct_address),
    path("confirm-email", mailed.confirm_email),
    path("reset-password", mailed.reset_password),
    path("notices", notices.show),
    path("", include("pages.members.urls")),
    path("", include("pages.sso.urls")),
    path("", include("pages.settings.urls")),
    # Where Mastodon's apps send people.
    re_path(r"^@[^/]+/(?P<tweet_id>[0-9]{1,19})\Z", threads.status),
    path("auth/password/new", RedirectView.as_view(url="/reset-password")),
]
