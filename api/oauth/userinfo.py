"""Who a token's owner is, in OpenID Connect's claims."""

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.pictures import avatar_url
from api.oauth.view import View, uncached_json
from tweets.html import profile_url


class UserInfo(View):
    scopes = {"GET": "profile", "POST": "profile"}

    def get(self, request: Request) -> HttpResponse:
        me = access.profile(self.viewer.id)
        return uncached_json(
            {
                "iss": f"{settings.BASE_URL}/",
                # By id, because a name can change hands.
                "sub": f"{settings.BASE_URL}/v1/users/{me.id}",
                "name": me.display_name,
                "preferred_username": me.username,
                "profile": profile_url(me.username),
                "picture": avatar_url(me),
            }
        )

    post = get
