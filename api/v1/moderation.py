from typing import Annotated

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from api.http import parsing
from api.http.fields import Choice, Id, Text
from api.http.forms import Form
from api.http.paging import page_request
from api.http.responses import json
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.view import View
from community.models import MAX_RULES
from core.paging.cursors import Kind
from core.times import rfc3339
from moderation import appeals, models, notices, reports


class NewReport(Form):
    user_id = Id(required=False, allow_null=True, help_text="This, or `tweet_id`.")
    tweet_id = Id(required=False, allow_null=True)
    reason = Choice(models.Reason.values)
    comment = Text(max_length=models.MAX_COMMENT, required=False, allow_blank=True, allow_null=True)
    rule_ids = serializers.ListField(
        child=Id(), max_length=MAX_RULES, required=False, help_text="Rules from /v1/site."
    )


class NewAppeal(Form):
    action_id = Id()
    text = Text(max_length=models.MAX_APPEAL)


class Report(Struct):
    id: shapes.Id
    user_id: shapes.Id
    tweet_id: shapes.Id | None
    reason: Annotated[str, Meta(extra_json_schema={"enum": models.Reason.values})]
    comment: str
    rule_ids: list[shapes.Id]
    created_at: shapes.Time


class Appeal(Struct):
    id: shapes.Id
    action_id: shapes.Id
    text: str
    state: Annotated[str, Meta(extra_json_schema={"enum": models.Outcome.values})]
    answer: str | None
    created_at: shapes.Time


class Notice(Struct):
    """A moderator's action on you or your tweet, or the dismissal of your report."""

    action_id: shapes.Id
    kind: Annotated[str, Meta(extra_json_schema={"enum": models.Kind.values})]
    reason: str
    user_id: shapes.Id
    tweet_id: shapes.Id | None
    tweet_text: Annotated[str | None, Meta(description="Yours as it was judged, or the reported.")]
    created_at: shapes.Time
    until: shapes.Time | None
    undone_at: shapes.Time | None
    still_in_force: Annotated[list[shapes.Id], Meta(description="After an undo: other actions.")]
    appeal: Appeal | None
    may_appeal: bool


class NoticeList(Struct):
    data: list[Notice]
    next_cursor: shapes.NextCursor


class Reports(View):
    @operation("report", "Report a tweet or an account", Report, takes=NewReport, status=201)
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, NewReport)
        report = reports.file(self.viewer, comment=fields.pop("comment", "") or "", **fields)
        return json(_report(report), 201)


class Appeals(View):
    while_suspended = ("POST",)

    @operation("appeal", "Appeal a moderator's action, once", Appeal, takes=NewAppeal, status=201)
    def post(self, request: Request) -> HttpResponse:
        return json(_appeal(appeals.file(self.viewer, **parsing.body(request, NewAppeal))), 201)


class Notices(View):
    while_suspended = ("GET",)

    @operation("list_notices", "What moderators have decided that concerns you", NoticeList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.NOTICES)
        page = notices.of(self.viewer, asked.bounds())
        return json(NoticeList([_notice(each) for each in page.items], asked.cursor_at(page.next)))


def _report(report: models.Report) -> Report:
    return Report(
        id=str(report.id),
        user_id=str(report.case.account_id),
        tweet_id=str(report.case.tweet_id) if report.case.tweet_id else None,
        reason=report.reason,
        comment=report.comment,
        rule_ids=[rule["id"] for rule in report.rules],
        created_at=rfc3339(report.created_at),
    )


def _appeal(appeal: models.Appeal) -> Appeal:
    return Appeal(
        id=str(appeal.id),
        action_id=str(appeal.notice.action_id),
        text=appeal.text,
        state=appeal.state,
        answer=appeal.answer or None,
        created_at=rfc3339(appeal.created_at),
    )


def _notice(notice: notices.ShownNotice) -> Notice:
    action = notice.action
    return Notice(
        action_id=str(action.id),
        kind=action.kind,
        reason=action.reason,
        user_id=str(action.case.account_id),
        tweet_id=str(action.case.tweet_id) if action.case.tweet_id else None,
        tweet_text=notice.tweet_text,
        created_at=rfc3339(action.created_at),
        until=rfc3339(action.until) if action.until else None,
        undone_at=rfc3339(action.undone_at) if action.undone_at else None,
        still_in_force=[str(each.id) for each in notice.still_in_force],
        appeal=_appeal(notice.appeal) if notice.appeal else None,
        may_appeal=notice.may_appeal,
    )
