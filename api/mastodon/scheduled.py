"""Scheduled statuses. `POST statuses` makes them."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from api.http import parsing
from api.http.fields import Moment
from api.http.forms import Form
from api.http.params import Params
from api.mastodon import audiences, present
from api.mastodon.answers import json
from api.mastodon.view import STATUSES_A_PAGE, View
from core.times import rfc3339
from tweets.scheduling import schedule

NOTICE = timedelta(minutes=5)


class _Time(Form):
    scheduled_at = Moment()


def asked_time(params: Params) -> datetime | None:
    if not params.has("scheduled_at"):
        return None
    moment: datetime = parsing.checked(_Time, {"scheduled_at": params.text("scheduled_at")})[
        "scheduled_at"
    ]
    return moment


def entity(scheduled: schedule.Scheduled) -> dict[str, Any]:
    draft = scheduled.draft
    return {
        "id": str(scheduled.id),
        "scheduled_at": rfc3339(scheduled.scheduled_at),
        "params": {
            "text": draft.text,
            "poll": draft.poll,
            "media_ids": list(map(str, draft.media_ids)) or None,
            "sensitive": draft.sensitive,
            "spoiler_text": draft.content_warning,
            "visibility": draft.visibility and audiences.NAMES[draft.visibility],
            "language": draft.language or None,
            "in_reply_to_id": str(draft.reply_to) if draft.reply_to else None,
            "quoted_status_id": str(draft.quote_of) if draft.quote_of else None,
            "quote_approval_policy": draft.quote_policy,
            "scheduled_at": None,
            "idempotency": None,
            "application_id": 0,
            "with_rate_limit": False,
        },
        "media_attachments": list(map(present.attachment, scheduled.media)),
        "error": scheduled.error or None,  # Twite's own: Mastodon discards one that fails.
    }


class Schedule(View):
    scopes = {"GET": "read:statuses"}

    def get(self, request: Request) -> HttpResponse:
        read = partial(schedule.page, self.viewer.id)
        return self.page(read, lambda found: list(map(entity, found)), STATUSES_A_PAGE)


class Scheduled(View):
    scopes = {"GET": "read:statuses", "PUT": "write:statuses", "DELETE": "write:statuses"}

    def get(self, request: Request, scheduled_id: int) -> HttpResponse:
        return json(entity(schedule.get(self.viewer.id, scheduled_id)))

    def put(self, request: Request, scheduled_id: int) -> HttpResponse:
        moment = asked_time(self.params)
        changed = schedule.change(self.viewer, scheduled_id, scheduled_at=moment, notice=NOTICE)
        return json(entity(changed if self.may_read_tweets else changed.without_content()))

    def delete(self, request: Request, scheduled_id: int) -> HttpResponse:
        schedule.cancel(self.viewer.id, scheduled_id)
        return json({})
