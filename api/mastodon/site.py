"""The site's rules, documents and announcements."""

from django.http import HttpResponse
from rest_framework.request import Request

from api.mastodon.answers import json
from api.mastodon.view import OpenView, View
from community.site import announcements, cache, documents, markdown
from core.errors import Code, Problem
from core.times import rfc3339


def rules(site: cache.Site) -> list[dict[str, object]]:
    return [
        {"id": str(rule.id), "text": rule.text, "hint": rule.hint, "translations": {}}
        for rule in site.rules
    ]


class Rules(OpenView):
    def get(self, request: Request) -> HttpResponse:
        return json(rules(cache.current()))


class ExtendedDescription(OpenView):
    def get(self, request: Request) -> HttpResponse:
        if about := documents.get(documents.Kind.ABOUT):
            return json(_document(about))
        return json({"updated_at": None, "content": markdown.as_html(cache.current().description)})


class PrivacyPolicy(OpenView):
    def get(self, request: Request) -> HttpResponse:
        return json(_document(documents.privacy_policy()))


class Terms(OpenView):
    def get(self, request: Request, date: str | None = None) -> HttpResponse:
        """Only the present version is kept."""
        terms = documents.get(documents.Kind.TERMS)
        if terms is None or date not in (None, since := terms.updated_at.date().isoformat()):
            raise Problem(Code.NOT_FOUND, "This server has no such terms of service.")
        version = {"effective_date": since, "effective": True, "succeeded_by": None}
        return json(version | {"content": terms.html})


class Announcements(View):
    scopes = {"GET": None}

    def get(self, request: Request) -> HttpResponse:
        """Dismissed ones too, as Mastodon gives them, unless `with_dismissed` is false."""
        found = announcements.of(self.viewer.id)
        if self.params.flag("with_dismissed") is False:
            found = [each for each in found if not each.is_read]
        return json([_announcement(each) for each in reversed(found)])


class Dismiss(View):
    scopes = {"POST": "write:accounts"}

    def post(self, request: Request, announcement_id: int) -> HttpResponse:
        announcements.dismiss(self.viewer.id, announcement_id)
        return json({})


def _document(shown: documents.Shown) -> dict[str, str]:
    return {"updated_at": rfc3339(shown.updated_at), "content": shown.html}


def _announcement(shown: announcements.Shown) -> dict[str, object]:
    own = shown.announcement
    return {
        "id": str(own.id),
        "content": shown.html,
        # Mastodon has both ends or neither.
        "starts_at": own.ends_at and rfc3339(own.published_at),
        "ends_at": own.ends_at and rfc3339(own.ends_at),
        "all_day": False,
        "published": True,
        "published_at": rfc3339(own.published_at),
        "updated_at": rfc3339(own.updated_at),
        "read": shown.is_read,
        **{name: [] for name in ("mentions", "statuses", "tags", "emojis", "reactions")},
    }
