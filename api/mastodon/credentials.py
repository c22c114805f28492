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
    "source[sensitive]": (False, "default for sensitive media"),
}
_ROLE = {"id": "-99", "name": "", "color": "", "permissions": "0", "highlighted": False}


class OwnAccount(View):
    def credentials(self) -> HttpResponse:
        me = access.profile(self.viewer.id)
        requests = FollowRequest.objects.filter(target_id=me.id)[:MAX_REQUESTS_COUNTED]
        privacy, language = _defaults(me.id)
        source = {
            "note": me.bio,
            "fields": [entities.Field(*field) for field in me.fields],
            "discoverable": me.discoverable,
            "privacy": privacy,
            "quote_policy": "public",
            "sensitive": False,
            "language": language,
            "follow_requests_count": requests.count(),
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
        fields = params.records("fields_attributes", "name", "value")
        privacy = audiences.asked(params, "source[privacy]")
        if quotes.asks_for_limit(params, policy := "source[quote_policy]"):
            quotes.check_limit(privacy or audiences.default_of(self.viewer.id), policy)
        note = params.text("note")
        sent = {
            "display_name": params.text("display_name"),
            "bio": note and note.replace("\r\n", "\n"),
            "fields": fields and [each for each in fields if "".join(each.values()).strip()],
            "bot": params.flag("bot"),
            # On Mastodon, one switch does both.
            **dict.fromkeys(["discoverable", "in_directory"], params.flag("discoverable")),
            "protected": params.flag("locked"),
            "default_visibility": privacy,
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
        privacy, language = _defaults(self.viewer.id)
        return json(
            {
                "posting:default:visibility": privacy,
                "posting:default:quote_policy": "public",
                "posting:default:sensitive": False,
                "posting:default:language": language or None,
                "reading:expand:media": "default",
                "reading:expand:spoilers": False,
            }
        )


def _defaults(user_id: int) -> tuple[str, str]:
    """The visibility and the language that an app should offer for a new post."""
    language = User.objects.values_list("default_language", flat=True).get(id=user_id)
    return audiences.NAMES[audiences.default_of(user_id)], language
