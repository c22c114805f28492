from typing import Annotated, Any, cast

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from accounts.preferences import cache, expiry, filters
from accounts.preferences.filters import KeywordChange
from accounts.preferences.models import Context, FilterAction
from accounts.preferences.writing import MAX_TITLE
from api.http import parsing
from api.http.fields import Choice, Flag, Seconds, Text
from api.http.forms import Form
from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from core.times import rfc3339


class Keyword(Struct):
    keyword: str
    whole_word: bool


class Filter(Struct):
    id: shapes.Id
    title: str
    contexts: list[Annotated[str, Meta(extra_json_schema={"enum": Context.values})]]
    action: Annotated[str, Meta(extra_json_schema={"enum": FilterAction.values})]
    expires_at: shapes.Time | None
    keywords: list[Keyword]
    tweet_ids: Annotated[list[shapes.Id], Meta(description="Added by a Mastodon app.")]


class FilterList(Struct):
    data: list[Filter]
    next_cursor: shapes.NextCursor


class NewKeyword(Form):
    keyword = Text(max_length=filters.MAX_KEYWORD)
    whole_word = Flag(required=False, help_text="True by default.")


class NewFilter(Form):
    title = Text(max_length=MAX_TITLE)
    contexts = serializers.ListField(
        child=Choice(Context.values), min_length=1, required=False, help_text="By default, all."
    )
    action = Choice(
        FilterAction.values,
        required=False,
        help_text="`hide` leaves tweets out. `warn`, the default, and `blur` only set `filtered`.",
    )
    expires_in = Seconds(expiry.MAX_SECONDS)
    keywords = serializers.ListField(
        child=NewKeyword(), required=False, help_text="In an edit, they replace those that it has."
    )


class FilterEdit(NewFilter):
    title = Text(max_length=MAX_TITLE, required=False)


class Filters(View):
    @operation("list_filters", "Your filters, expired ones too", FilterList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.PREFERENCES.format("filters"))
        page = asked.bounds().clip(cache.load_filters(self.viewer.id)[::-1], lambda each: each.id)
        return json(FilterList([_present(each) for each in page.items], asked.cursor_at(page.next)))

    @operation("create_filter", "Filter tweets by keyword", Filter, takes=NewFilter, status=201)
    def post(self, request: Request) -> HttpResponse:
        fields = {"contexts": Context.values} | parsing.body(request, NewFilter)
        return json(_present(filters.create(self.viewer.id, *_split(fields))), 201)


class OneFilter(View):
    @operation("get_filter", "A filter of yours", Filter)
    def get(self, request: Request, filter_id: int) -> HttpResponse:
        return json(_present(filters.get(self.viewer.id, filter_id)))

    @operation("edit_filter", "Change a filter", Filter, takes=FilterEdit)
    def patch(self, request: Request, filter_id: int) -> HttpResponse:
        fields = parsing.body(request, FilterEdit)
        edited = filters.edit(
            self.viewer.id, filter_id, *_split(fields), replace_keywords="keywords" in fields
        )
        return json(_present(edited))

    @operation("delete_filter", "Delete a filter", None)
    def delete(self, request: Request, filter_id: int) -> HttpResponse:
        filters.delete(self.viewer.id, filter_id)
        return no_content()


def _split(fields: dict[str, Any]) -> tuple[filters.Settings, list[KeywordChange]]:
    settings: dict[str, Any] = {
        name: fields[name] for name in ("title", "contexts", "action") if name in fields
    }
    if "expires_in" in fields:
        settings["expires_at"] = expiry.after(fields["expires_in"])
    keywords = [KeywordChange(**each) for each in fields.get("keywords", ())]
    return cast(filters.Settings, settings), keywords


def _present(found: cache.Filter) -> Filter:
    return Filter(
        id=str(found.id),
        title=found.title,
        contexts=list(found.contexts),
        action=found.action,
        expires_at=rfc3339(found.expires_at) if found.expires_at else None,
        keywords=[Keyword(each.keyword, each.whole_word) for each in found.keywords],
        tweet_ids=[str(each.tweet_id) for each in found.tweets],
    )
