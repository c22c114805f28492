from typing import Annotated, Literal

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from accounts.audiences import QuotePolicy
from accounts.limits import POSTING
from api.http import forms, parsing
from api.http.fields import Moment
from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.tweets import IDEMPOTENCY_KEY
from api.v1.view import View
from core import metadata
from core.paging.cursors import Kind
from core.times import rfc3339
from tweets.drafts import Draft
from tweets.scheduling import schedule


class NewScheduledTweet(forms.NewTweet):
    scheduled_at = Moment(help_text="In the future. Without an offset, it is in UTC.")


class ScheduledTweetEdit(forms.NewTweet):
    scheduled_at = Moment(required=False, help_text="A new time also releases one that is held.")


class ScheduledPoll(Struct):
    options: list[str]
    expires_in: Annotated[int, Meta(description="In seconds from when it is published.")]
    multiple: bool
    hide_totals: bool


class ScheduledTweet(Struct):
    id: shapes.Id
    scheduled_at: shapes.Time
    state: Literal["waiting", "held"]
    error: Annotated[str | None, Meta(description="Why it is held, and was not published.")]
    text: str
    content_warning: str | None
    sensitive: bool
    visibility: str
    quote_policy: shapes.QuotePolicy
    language: str | None
    reply_to: shapes.Id | None
    quote_of: shapes.Id | None
    media_ids: list[shapes.Id]
    media: list[shapes.Media]
    poll: ScheduledPoll | None
    metadata: shapes.Metadata


class ScheduledTweetList(Struct):
    data: list[ScheduledTweet]
    next_cursor: shapes.NextCursor


class Schedule(View):
    limited = {"POST": POSTING}

    @operation(
        "schedule_tweet",
        "Have a tweet posted later",
        ScheduledTweet,
        takes=NewScheduledTweet,
        status=201,
        parameters=[IDEMPOTENCY_KEY],
    )
    def post(self, request: Request) -> HttpResponse:
        fields, key = parsing.body(request, NewScheduledTweet), parsing.idempotency_key(request)
        moment = fields.pop("scheduled_at")
        made = schedule.add(self.viewer, Draft(**fields), moment, idempotency_key=key)
        return json(_present(made), 201)

    @operation("list_scheduled_tweets", "Your tweets that are still to come", ScheduledTweetList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.SCHEDULED)
        page = schedule.page(self.viewer.id, asked.bounds())
        return json(ScheduledTweetList(list(map(_present, page.items)), asked.cursor_at(page.next)))


class Scheduled(View):
    @operation("get_scheduled_tweet", "A scheduled tweet of yours", ScheduledTweet)
    def get(self, request: Request, scheduled_id: int) -> HttpResponse:
        return json(_present(schedule.get(self.viewer.id, scheduled_id)))

    @operation(
        "edit_scheduled_tweet",
        "Change its time or content",
        ScheduledTweet,
        takes=ScheduledTweetEdit,
    )
    def patch(self, request: Request, scheduled_id: int) -> HttpResponse:
        changes = parsing.body(request, ScheduledTweetEdit)
        changed = schedule.change(self.viewer, scheduled_id, **changes)
        return json(_present(changed if self.may_read_tweets else changed.without_content()))

    @operation("cancel_scheduled_tweet", "Cancel a scheduled tweet", None)
    def delete(self, request: Request, scheduled_id: int) -> HttpResponse:
        schedule.cancel(self.viewer.id, scheduled_id)
        return no_content()


def _present(scheduled: schedule.Scheduled) -> ScheduledTweet:
    draft, poll = scheduled.draft, scheduled.draft.poll
    return ScheduledTweet(
        id=str(scheduled.id),
        scheduled_at=rfc3339(scheduled.scheduled_at),
        state="held" if scheduled.error else "waiting",
        error=scheduled.error or None,
        text=draft.text,
        content_warning=draft.content_warning or None,
        sensitive=bool(draft.sensitive),
        visibility=str(draft.visibility),
        quote_policy=draft.quote_policy or QuotePolicy.PUBLIC,
        language=draft.language or None,
        metadata=metadata.to_json(draft.metadata),
        reply_to=str(draft.reply_to) if draft.reply_to else None,
        quote_of=str(draft.quote_of) if draft.quote_of else None,
        media_ids=list(map(str, draft.media_ids)),
        media=list(map(present.media, scheduled.media)),
        poll=ScheduledPoll(list(poll.options), poll.expires_in, poll.multiple, poll.hide_totals)
        if poll
        else None,
    )
