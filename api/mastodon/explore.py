"""Trending hashtags, suggestions and the directory."""

import calendar

from django.http import HttpResponse
from rest_framework.request import Request

from api.mastodon import present, tags
from api.mastodon.answers import json
from api.mastodon.view import OTHERS_A_PAGE, View
from community.discovery import directory, suggestions, trends
from community.discovery.suggestions import Source
from core.errors import invalid

TRENDS_A_PAGE = 10
_ORDERS = ("active", "new")
# The deprecated `source`, and what replaces it in `sources`.
_SOURCES = {
    Source.STAFF: ("staff", "featured"),
    Source.FOLLOWS: ("past_interactions", "friends_of_friends"),
}


class Trends(View):
    public = ("GET",)
    scopes = {"GET": None}

    def get(self, request: Request) -> HttpResponse:
        offset = self.params.number("offset") or 0
        found = trends.tags(self.viewer, offset + self.limit(TRENDS_A_PAGE))[offset:]
        shown = tags.present_all(self.viewer, [trend.name for trend in found])
        return json([tag | _history(trend) for tag, trend in zip(shown, found, strict=True)])


class Suggestions(View):
    scopes = {"GET": "read:accounts"}

    def get(self, request: Request) -> HttpResponse:
        return json(
            [
                {"source": old, "sources": [new], "account": present.account(each.account)}
                for each in self.found()
                for old, new in [_SOURCES[each.source]]
            ]
        )

    def found(self) -> list[suggestions.Suggestion]:
        offset = self.params.number("offset") or 0
        return suggestions.for_viewer(self.viewer, offset + self.limit(OTHERS_A_PAGE))[offset:]


class SuggestionsV1(Suggestions):
    def get(self, request: Request) -> HttpResponse:
        return json(present.accounts([each.account for each in self.found()]))


class Suggestion(View):
    scopes = {"DELETE": "write:accounts"}

    def delete(self, request: Request, user_id: int) -> HttpResponse:
        suggestions.dismiss(self.viewer, user_id)
        return json({})


class Directory(View):
    public = ("GET",)
    scopes = {"GET": None}

    def get(self, request: Request) -> HttpResponse:
        if (order := self.params.text("order") or "active") not in _ORDERS:
            raise invalid("order", f"This must be one of: {', '.join(_ORDERS)}.")
        offset, limit = self.params.number("offset") or 0, self.limit(OTHERS_A_PAGE)
        found = directory.at_offset(self.viewer, offset, limit, active_first=order == "active")
        return json(present.accounts(found))


def _history(trend: trends.Trend) -> dict[str, object]:
    days = [
        {"day": str(calendar.timegm(day.timetuple())), "uses": str(uses), "accounts": str(accounts)}
        for day, uses, accounts in trend.history
    ]
    return {"history": days}
