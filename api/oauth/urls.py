"""`/oauth/authorize` is for people, so it is in `pages`."""

from django.urls import path

from api.oauth import apps, tokens, userinfo

urlpatterns = [
    path("api/v1/apps", apps.Apps.as_view()),
    path("api/v1/apps/verify_credentials", apps.VerifyCredentials.as_view()),
    path("oauth/token", tokens.Token.as_view()),
    path("oauth/revoke", tokens.Revoke.as_view()),
    path("oauth/userinfo", userinfo.UserInfo.as_view()),
    path(".well-known/oauth-authorization-server", tokens.Metadata.as_view()),
]
