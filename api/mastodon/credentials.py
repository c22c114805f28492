"""One's own account: reading it, editing it, and its preferences."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from msgspec.structs import asdict
from rest_framework.request import Request

from accounts import access
from accounts.limits import UPLOADING
from accounts.models import FollowRequest, User
from api.http import forms, parsing
from api.http.params import Params
from api.mastodon import audiences, entities, present, quotes
from api.mastodon.answers import json, lacking
from api.mastodon.view import View
from attachments import limits, uploads
from tweets import profiles

MAX_REQUESTS_COUNTED = 1000
PICTURES = ("avatar", "header")

# Apps send their whole form, so each of these is accepted with its one supported value.
_FIXED = {
    "indexable": (True, "way to keep public posts out of search"),
    "hide_collections": (False, "way to hide follows but to lock the account"),
}
_ROLE = {"id": "-99", "name": "", "color": "", "permissions": "0", "highlighted": False}


class OwnAccount(View):
    def credentials(self) -> HttpResponse:
        me = access.profile(self.viewer.id)
        requests = FollowRequest.objects.filter(target_id=me.id)[:MAX_REQUESTS_COUNTED]
        source = {
            "note": me.bio,
            "fields": [entities.Field(*field) for field in me.fields],
            "discoverable": me.discoverable,
            "follow_requests_count": requests.count(),
            "attribution_domains": [],
            # The iOS app sends these back with any change, as false and true if they are missing.
            **{name: value for name, (value, _) in _FIXED.items()},
            **_defaults(me.id),
        }
        return json(asdict(present.account(me)) | {"source": source, "role": _ROLE})


class Verify(OwnAccount):
    scopes = {"GET": "profile"}

    def get(self, request: Request) -> HttpResponse:
        return self.credentials()


class Update(OwnAccount):
    scopes = {"PATCH": "write:accounts"}
    max_body_bytes = len(PICTURES) * limits.MAX_IMAGE_BYTES + parsing.MAX_BODY_BYTES

    def patch(self, request: Request) -> HttpResponse:
        with self.params_with_files() as params:
            changes = self._changes(params)
            for name in PICTURES:
                if file := params.file(name):
                    if settings.ACTION_LIMITS:
                        self._spend(UPLOADING.of(self.viewer), self.viewer.id, UPLOADING.what)
                    changes[f"{name}_id"] = uploads.store(self.viewer.id, file).id
        profiles.edit(self.viewer, **changes)
        return self.credentials()

    def _changes(self, params: Params) -> dict[str, Any]:
        for name, (value, feature) in _FIXED.items():
            if params.flag(name) not in (None, value):
                raise lacking(name, feature)
        if params.has("attribution_domains"):
            raise lacking("attribution_domains", "link previews to credit you in")
        fields = params.records("fields_attributes", "name", "value")
        sent = {
            "display_name": params.text("display_name"),
            "bio": params.text("note"),
            "fields": fields and [each for each in fields if "".join(each.values()).strip()],
            "bot": params.flag("bot"),
            # On Mastodon, one switch does both.
            **dict.fromkeys(["discoverable", "in_directory"], params.flag("discoverable")),
            "protected": params.flag("locked"),
            "default_visibility": audiences.asked(params, "source[privacy]"),
            "default_quote_policy": quotes.asked_policy(params, "source[quote_policy]"),
            "default_sensitive": params.flag("source[sensitive]"),
            "default_language": params.text("source[language]"),
        }
        return parsing.checked(forms.ProfileEdit, {k: v for k, v in sent.items() if v is not None})


class Picture(OwnAccount):
    scopes = {"DELETE": "write:accounts"}

    def delete(self, request: Request, picture: str) -> HttpResponse:
        profiles.edit(self.viewer, **{f"{picture}_id": None})
        return self.credentials()


class Preferences(View):
    scopes = {"GET": "read:accounts"}

    def get(self, request: Request) -> HttpResponse:
        defaults = _defaults(self.viewer.id)
        return json(
            {
                "posting:default:visibility": defaults["privacy"],
                "posting:default:quote_policy": defaults["quote_policy"],
                "posting:default:sensitive": defaults["sensitive"],
                "posting:default:language": defaults["language"] or None,
                "reading:expand:media": "default",
                "reading:expand:spoilers": False,
            }
        )


def _defaults(user_id: int) -> dict[str, Any]:
    """What an app should offer for a new post."""
    user = User.objects.get(id=user_id)
    return {
        "privacy": audiences.NAMES[audiences.default_of(user)],
        "quote_policy": user.default_quote_policy,
        "sensitive": user.default_sensitive,
        "language": user.default_language,
    }
