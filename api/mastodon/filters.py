"""Filters, in both versions of Mastodon's API. Apps apply them, going by a status's `filtered`."""

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.preferences import cache, expiry, filters
from accounts.preferences.filters import KeywordChange
from accounts.preferences.models import FilterAction
from accounts.preferences.writing import MAX_TITLE
from api.http.params import Params
from api.mastodon import filter_entities as entities
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import invalid, not_found
from tweets.hydration import visible_original


class FilterView(View):
    scopes = {
        "GET": "read:filters",
        **dict.fromkeys(("POST", "PUT", "PATCH", "DELETE"), "write:filters"),
    }

    def settings_sent(self) -> filters.Settings:
        params = self.params
        sent: filters.Settings = {}
        if (title := params.text("title")) is not None:
            sent["title"] = title
        if params.is_sent("context"):
            sent["contexts"] = params.texts("context")
        if action := params.text("filter_action"):
            sent["action"] = action
        if params.is_sent("expires_in"):
            sent["expires_at"] = expiry.after(params.seconds("expires_in", expiry.MAX_SECONDS))
        return sent

    def keywords_sent(self) -> list[KeywordChange]:
        return [
            _change(each, each.id("id"), remove=bool(each.flag("_destroy")))
            for each in self.params.nested("keywords_attributes")
        ]

    def keyword(self, keyword_id: int) -> tuple[cache.Filter, cache.Keyword]:
        found = filters.with_keyword(self.viewer.id, keyword_id)
        return found, _keyword_of(found, keyword_id)


class Filters(FilterView):
    def get(self, request: Request) -> HttpResponse:
        return json([entities.whole(each) for each in cache.load_filters(self.viewer.id)])

    def post(self, request: Request) -> HttpResponse:
        made = filters.create(self.viewer.id, self.settings_sent(), self.keywords_sent())
        return json(entities.whole(made))


class Filter(FilterView):
    def get(self, request: Request, filter_id: int) -> HttpResponse:
        return json(entities.whole(filters.get(self.viewer.id, filter_id)))

    def put(self, request: Request, filter_id: int) -> HttpResponse:
        edited = filters.edit(self.viewer.id, filter_id, self.settings_sent(), self.keywords_sent())
        return json(entities.whole(edited))

    patch = put

    def delete(self, request: Request, filter_id: int) -> HttpResponse:
        filters.delete(self.viewer.id, filter_id)
        return json({})


class Keywords(FilterView):
    def get(self, request: Request, filter_id: int) -> HttpResponse:
        found = filters.get(self.viewer.id, filter_id)
        return json([entities.keyword(each) for each in found.keywords])

    def post(self, request: Request, filter_id: int) -> HttpResponse:
        added = filters.add_keyword(self.viewer.id, filter_id, _change(self.params))
        return json(entities.keyword(added))


class Keyword(FilterView):
    def get(self, request: Request, keyword_id: int) -> HttpResponse:
        return json(entities.keyword(self.keyword(keyword_id)[1]))

    def put(self, request: Request, keyword_id: int) -> HttpResponse:
        found, _ = self.keyword(keyword_id)
        edited = filters.edit(self.viewer.id, found.id, {}, [_change(self.params, keyword_id)])
        return json(entities.keyword(_keyword_of(edited, keyword_id)))

    patch = put

    def delete(self, request: Request, keyword_id: int) -> HttpResponse:
        found, _ = self.keyword(keyword_id)
        filters.edit(self.viewer.id, found.id, {}, [KeywordChange(id=keyword_id, remove=True)])
        return json({})


class Statuses(FilterView):
    def get(self, request: Request, filter_id: int) -> HttpResponse:
        found = filters.get(self.viewer.id, filter_id)
        return json([entities.status(each) for each in found.tweets])

    def post(self, request: Request, filter_id: int) -> HttpResponse:
        if (tweet_id := self.params.id("status_id")) is None:
            raise invalid("status_id", "This is required.")
        tweet = visible_original(self.viewer, tweet_id).tweet
        return json(entities.status(filters.add_tweet(self.viewer.id, filter_id, tweet.id)))


class Status(FilterView):
    def get(self, request: Request, entry_id: int) -> HttpResponse:
        return json(entities.status(filters.entry(self.viewer.id, entry_id)))

    def delete(self, request: Request, entry_id: int) -> HttpResponse:
        filters.remove_tweet(self.viewer.id, entry_id)
        return json({})


class V1View(FilterView):
    def sent(self, keyword_id: int | None = None) -> tuple[filters.Settings, list[KeywordChange]]:
        settings, phrase = self.settings_sent(), self.params.text("phrase") or ""
        if not phrase.strip():
            raise invalid("phrase", "This cannot be blank.")
        settings["title"] = phrase.strip()[:MAX_TITLE]
        if (is_hidden := self.params.flag("irreversible")) is not None:
            settings["action"] = FilterAction.HIDE.value if is_hidden else FilterAction.WARN.value
        return settings, [KeywordChange(phrase, bool(self.params.flag("whole_word")), keyword_id)]


class FiltersV1(V1View):
    def get(self, request: Request) -> HttpResponse:
        own = cache.load_filters(self.viewer.id)
        return json([entities.v1(found, word) for found in own for word in found.keywords])

    def post(self, request: Request) -> HttpResponse:
        made = filters.create(self.viewer.id, *self.sent())
        return json(entities.v1(made, made.keywords[0]))


class FilterV1(V1View):
    def get(self, request: Request, keyword_id: int) -> HttpResponse:
        return json(entities.v1(*self.keyword(keyword_id)))

    def put(self, request: Request, keyword_id: int) -> HttpResponse:
        (found, _), (settings, changes) = self.keyword(keyword_id), self.sent(keyword_id)
        if len(found.keywords) > 1:
            if _differs(found, settings):
                raise invalid("context", "This keyword shares its filter. Change it with /api/v2.")
            settings = {}
        edited = filters.edit(self.viewer.id, found.id, settings, changes)
        return json(entities.v1(edited, _keyword_of(edited, keyword_id)))

    patch = put

    def delete(self, request: Request, keyword_id: int) -> HttpResponse:
        found, _ = self.keyword(keyword_id)
        if len(found.keywords) + len(found.tweets) == 1:
            filters.delete(self.viewer.id, found.id)
        else:
            filters.edit(self.viewer.id, found.id, {}, [KeywordChange(id=keyword_id, remove=True)])
        return json({})


def _change(sent: Params, keyword_id: int | None = None, *, remove: bool = False) -> KeywordChange:
    return KeywordChange(sent.text("keyword"), sent.flag("whole_word"), keyword_id, remove)


def _keyword_of(found: cache.Filter, keyword_id: int) -> cache.Keyword:
    for each in found.keywords:
        if each.id == keyword_id:
            return each
    raise not_found("keyword")


def _differs(found: cache.Filter, sent: filters.Settings) -> bool:
    return (
        set(sent.get("contexts", found.contexts)) != set(found.contexts)
        or sent.get("action", found.action) != found.action
        or sent.get("expires_at", found.expires_at) != found.expires_at
    )
