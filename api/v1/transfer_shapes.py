"""The bodies of imports and exports, both ways."""

from typing import Annotated, Any, Literal

from django.conf import settings
from msgspec import Meta, Struct, convert
from rest_framework import serializers

from api.http.fields import Choice
from api.v1.shapes import Id, NextCursor, Time, Url
from core.times import rfc3339
from transfer import models
from transfer.exports import exporting
from transfer.imports import report
from transfer.readers.items import CSV_KINDS, Kind, Loss, Reason

_LISTS = [kind.value for kind in CSV_KINDS]

ListName = Literal["follows", "blocks", "mutes", "lists"]
Day = Annotated[str, Meta(extra_json_schema={"format": "date"})]


class NewImport(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True, help_text="An archive or a CSV file.")
    dry_run = serializers.BooleanField(required=False, help_text="Only say what it would do.")
    since = serializers.DateField(required=False, help_text="The first day of tweets, in UTC.")
    until = serializers.DateField(required=False, help_text="The last day of tweets, in UTC.")
    list = Choice(_LISTS, required=False, help_text="What a CSV file without a header is.")
    match_names = serializers.BooleanField(
        required=False, help_text="Take accounts on another server to be their namesakes here."
    )

    def to_internal_value(self, data: dict[str, Any]) -> Any:
        attrs = super().to_internal_value(data)
        # To overlook a misspelt `dry_run` or `until` would publish what was meant to stay private.
        if unknown := sorted(data.keys() - self.fields.keys()):
            known = ", ".join(self.fields)
            raise serializers.ValidationError({unknown[0]: f"The only fields are: {known}."})
        return attrs


class NewExport(serializers.Serializer[Any]):
    list = Choice(
        _LISTS, required=False, allow_null=True, help_text="Only this list, as Mastodon's CSV."
    )


class ImportProgress(Struct):
    phase: Literal["reading", "planning", "importing", "undoing"]
    done: int
    total: Annotated[int | None, Meta(description="Null until the whole file has been read.")]


class Skipped(Struct):
    kind: Kind
    reason: Reason
    detail: str
    count: int
    examples: list[str]


class Lost(Struct):
    what: Loss
    detail: str
    count: int
    examples: list[str]


class Import(Struct):
    id: Id
    state: Literal["queued", "running", "done", "failed", "undoing", "undone"]
    error: str | None
    format: Literal["x", "twite", "csv", "mastodon"]
    dry_run: bool
    since: Day | None
    until: Day | None
    progress: ImportProgress
    imported: Annotated[dict[str, int], Meta(description="By kind. In a dry run, what would be.")]
    skipped: list[Skipped]
    lost: Annotated[list[Lost], Meta(description="Each is among the `warnings` too.")]
    warnings: list[str]
    created_at: Time


class Export(Struct):
    id: Id
    state: Literal["queued", "running", "done", "failed", "expired"]
    error: str | None
    list: ListName | None
    url: Annotated[Url | None, Meta(description="Once it is done. It needs your token.")]
    size: int | None
    created_at: Time
    expires_at: Time | None


class ImportList(Struct):
    data: list[Import]
    next_cursor: NextCursor


class ExportList(Struct):
    data: list[Export]
    next_cursor: NextCursor


def of_import(job: models.Import) -> Import:
    tally = report.of(job)
    fields = {
        **_common(job),
        "format": job.format,
        "dry_run": job.dry_run,
        "since": job.since and job.since.isoformat(),
        "until": job.until and job.until.isoformat(),
        "progress": {"phase": str(job.phase), "done": job.done, "total": job.total},
        "imported": {kind.value: tally.imported.get(kind, 0) for kind in Kind},
        "skipped": [
            Skipped(each.kind, each.reason, report.WORDING[each.reason], each.count, each.examples)
            for each in tally.skipped
        ],
        "lost": [Lost(e.what, report.LOSSES[e.what], e.count, e.examples) for e in tally.lost],
        "warnings": tally.all_warnings,
    }
    return convert(fields, Import)


def of_export(job: models.Export) -> Export:
    expiry = exporting.expires_at(job)
    fields = {
        **_common(job),
        "list": job.list_kind or None,
        "url": f"{settings.BASE_URL}/v1/exports/{job.id}/download" if expiry else None,
        "size": job.size,
        "expires_at": rfc3339(expiry) if expiry else None,
    }
    return convert(fields, Export)


def _common(job: models.Job) -> dict[str, Any]:
    return {
        "id": str(job.id),
        "state": str(job.state),
        "error": job.error or None,
        "created_at": rfc3339(job.created_at),
    }
