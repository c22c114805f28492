"""Asking for an export, and downloading it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from core.paging.bounds import TOP
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.forms import Form
from pages.session import Member
from transfer import jobs, limits
from transfer.exports import downloading, exporting
from transfer.models import UNDER_WAY, Export
from transfer.readers.items import CSV_KINDS

_CONTENTS = {"": "Everything (ZIP)"} | {kind.value: f"{kind.title()} (CSV)" for kind in CSV_KINDS}


class Order(Form):
    list_kind = forms.ChoiceField(
        label="What to export",
        choices=_CONTENTS,
        required=False,
        help_text="The ZIP can be imported on any Twite, and the CSV files on Mastodon too.",
    )
    discard = forms.IntegerField(min_value=1, max_value=TOP, required=False)


@frame.member_form
def show(request: HttpRequest, member: Member) -> HttpResponse:
    form = Order.of(request)
    if form.is_valid():
        with form.attempt():
            if export_id := form.cleaned_data["discard"]:
                exporting.discard(member.id, export_id)
                return frame.redirect(request.path, "The export is discarded.")
            exporting.start(member.id, form.cleaned_data["list_kind"])
            return frame.redirect(request.path)
    asked = PageQuery(Kind.EXPORTS, request.GET.get("cursor"))
    page = jobs.page(Export.objects.all(), member.id, asked.bounds())
    return form.page(
        request,
        "pages/settings/export.html",
        rows=[(job, _CONTENTS[job.list_kind], exporting.expires_at(job)) for job in page.items],
        is_busy=any(job.state in UNDER_WAY for job in page.items),
        days=limits.EXPORT_LIFETIME.days,
        next_cursor=asked.cursor_at(page.next),
    )


@frame.member_page
def download(request: HttpRequest, member: Member, export_id: int) -> Any:
    return downloading.response(request, jobs.one(Export.objects.all(), member.id, export_id))
