"""Importing an archive: upload it, look at the preview, confirm, and watch it run."""

from django import forms
from django.http import HttpRequest, HttpResponse

from core import outages
from core.paging.cursors import Kind, PageQuery
from pages import frame
from pages.forms import Form
from pages.session import Member
from transfer import jobs, limits
from transfer.imports import importing, previews, report, undoing
from transfer.models import UNDER_WAY, Import, State
from transfer.readers.items import CSV_KINDS

_HERE = "/settings/import"


def _day(label: str) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    return forms.DateField(label=label, required=False, widget=widget)


class Choices(Form):
    since = _day("Only tweets from this day on")
    until = _day("Only tweets up to this day")
    match_names = forms.BooleanField(
        label="Take accounts on other servers to be those of the same name here",
        required=False,
        help_text="They may be other people.",
    )

    def clean_until(self) -> object:
        since, until = self.cleaned_data.get("since"), self.cleaned_data["until"]
        if since and until and until < since:
            raise forms.ValidationError("This day comes before the first.")
        return until


class Upload(Choices):
    file = forms.FileField(label="Archive or list", allow_empty_file=True)
    list_kind = forms.ChoiceField(
        label="If it is a CSV file, it lists",
        choices={"": "What its first line says"} | {k.value: k.title() for k in CSV_KINDS},
        required=False,
    )


@frame.takes_files(limits.MAX_UPLOAD_BYTES + 2**16)
@frame.member_form
def upload(request: HttpRequest, member: Member) -> HttpResponse:
    form = Upload.of(request)
    if form.is_valid():
        with form.attempt(list="list_kind"):
            given = dict(form.cleaned_data)
            job = previews.start(member.id, given.pop("file"), importing.Options(**given))
            return frame.redirect(f"{_HERE}/{job.id}")
    asked = PageQuery(Kind.IMPORTS, request.GET.get("cursor"))
    page = jobs.page(Import.objects.all(), member.id, asked.bounds())
    return form.page(
        request,
        "pages/settings/import.html",
        rows=[(job, _heading(job)) for job in page.items],
        obstacles=[] if form.is_bound else _obstacles(member),
        most_gb=limits.MAX_UPLOAD_BYTES // 2**30,
        next_cursor=asked.cursor_at(page.next),
    )


@frame.member_form
def show(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    job = jobs.one(Import.objects.all(), member.id, import_id)
    form = Choices.of(request, initial={name: getattr(job, name) for name in Choices.base_fields})
    if request.POST.get("do") == "discard":
        previews.discard(member.id, job.id)
        return frame.redirect(_HERE, "The upload is discarded, and nothing was imported.")
    if form.is_valid():
        with form.attempt():
            # Nothing is imported by choices whose result has not been shown.
            if request.POST.get("do") == "import" and not form.has_changed():
                started = previews.confirm(member.id, job.id)
            else:
                started = previews.revise(member.id, job.id, **form.cleaned_data)
            return frame.redirect(f"{_HERE}/{started.id}")
    result = report.of(job)
    return form.page(
        request,
        "pages/settings/import_job.html",
        job=job,
        heading=_heading(job),
        is_busy=job.state in (*UNDER_WAY, State.UNDOING),
        is_waiting=previews.is_waiting(job),
        added=[(_named(kind), count) for kind, count in result.imported.items()],
        skipped=[(_named(s.kind), s.count, report.WORDING[s.reason]) for s in result.skipped],
        lost=[(report.LOSSES[each.what], each.count) for each in result.lost],
        warnings=result.warnings,
    )


@frame.member_form
def undo(request: HttpRequest, member: Member, import_id: int) -> HttpResponse:
    job, form = jobs.one(Import.objects.all(), member.id, import_id), Form.of(request)
    if form.is_valid():
        with form.attempt():
            undoing.start(member.id, job.id)
            return frame.redirect(f"{_HERE}/{job.id}")
    return form.page(request, "pages/settings/import_undo.html", job=job)


def _obstacles(member: Member) -> list[str]:
    """Told beforehand, as an upload can take an hour."""
    try:
        importing.check_room(member.id)
    except Exception as error:
        return frame.reasons(outages.as_problem(error))
    return []


def _heading(job: Import) -> str:
    what = "Preview" if job.dry_run else "Import"
    if job.state == State.DONE and job.dry_run:
        return "Preview: ready to import" if previews.is_waiting(job) else "Preview: closed"
    if job.state in (State.UNDOING, State.UNDONE) and job.dry_run:
        return "Preview: stopped"
    state = {State.QUEUED: "waiting to start", State.UNDOING: "being undone"}.get(State(job.state))
    return f"{what}: {state or job.state}"


def _named(kind: str) -> str:
    return kind.replace("_", " ").capitalize()
