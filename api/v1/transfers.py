"""Imports and exports."""

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from api.http import multipart, parsing
from api.http.paging import page_request
from api.http.responses import json, no_content
from api.v1 import transfer_shapes as shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from transfer import jobs, limits, models
from transfer.exports import downloading, exporting
from transfer.imports import importing, undoing

# Listed first: generated clients know no ZIP, and would take the file for text.
_BYTES = "application/octet-stream"


class Imports(View):
    max_body_bytes = limits.MAX_UPLOAD_BYTES + parsing.MAX_BODY_BYTES

    def check_before_upload(self, user_id: int) -> None:
        """`api.http.gate` calls this too, so that nginx reads no archive in vain."""
        importing.check_room(user_id)

    @operation(
        "start_import",
        "Import an archive from X, an export from Twite or a CSV list",
        shapes.Import,
        takes={"multipart/form-data": shapes.NewImport},
        status=202,
    )
    def post(self, request: Request) -> HttpResponse:
        self.check_before_upload(self.viewer.id)
        with multipart.fields(request._request, self.max_body_bytes) as sent:
            if sent.get("list") == "":  # As a form sends it when nothing is chosen.
                del sent["list"]
            # An option in the query counts too, such as `?dry_run=true`.
            form = parsing.checked(shapes.NewImport, request.query_params.dict() | sent)
            upload = form.pop("file")
            options = importing.Options(list_kind=form.pop("list", ""), **form)
            job = importing.start(self.viewer.id, upload, options)
        return json(shapes.of_import(job), 202)

    @operation("list_imports", "Your imports", shapes.ImportList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.IMPORTS)
        page = jobs.page(models.Import.objects.all(), self.viewer.id, asked.bounds())
        data = [shapes.of_import(job) for job in page.items]
        return json(shapes.ImportList(data, asked.cursor_at(page.next)))


class Import(View):
    @operation("get_import", "An import's progress and result", shapes.Import)
    def get(self, request: Request, import_id: int) -> HttpResponse:
        job = jobs.one(models.Import.objects.all(), self.viewer.id, import_id)
        return json(shapes.of_import(job))

    @operation("undo_import", "Stop an import and undo it", shapes.Import, status=202)
    def delete(self, request: Request, import_id: int) -> HttpResponse:
        return json(shapes.of_import(undoing.start(self.viewer.id, import_id)), 202)


class ExportView(View):
    while_suspended = ("GET", "POST", "DELETE")

    def export(self, export_id: int) -> models.Export:
        return jobs.one(models.Export.objects.all(), self.viewer.id, export_id)


class Exports(ExportView):
    @operation(
        "start_export",
        "Export your account as a ZIP, or one list as CSV",
        shapes.Export,
        takes=shapes.NewExport,
        status=202,
    )
    def post(self, request: Request) -> HttpResponse:
        list_kind = parsing.body(request, shapes.NewExport).get("list") or ""
        return json(shapes.of_export(exporting.start(self.viewer.id, list_kind)), 202)

    @operation("list_exports", "Your exports", shapes.ExportList)
    def get(self, request: Request) -> HttpResponse:
        asked = page_request(request, Kind.EXPORTS)
        page = jobs.page(models.Export.objects.all(), self.viewer.id, asked.bounds())
        data = [shapes.of_export(job) for job in page.items]
        return json(shapes.ExportList(data, asked.cursor_at(page.next)))


class Export(ExportView):
    @operation("get_export", "An export, to see whether it is ready", shapes.Export)
    def get(self, request: Request, export_id: int) -> HttpResponse:
        return json(shapes.of_export(self.export(export_id)))

    @operation("discard_export", "Discard an export's file", None)
    def delete(self, request: Request, export_id: int) -> HttpResponse:
        exporting.discard(self.viewer.id, export_id)
        return no_content()


class Download(ExportView):
    @extend_schema(
        operation_id="download_export",
        summary="An export's file",
        responses={
            (200, kind): OpenApiTypes.BINARY for kind in (_BYTES, "application/zip", "text/csv")
        },
    )
    def get(self, request: Request, export_id: int) -> HttpResponseBase:
        asked_type = _BYTES if request.headers.get("Accept") == _BYTES else None
        return downloading.response(request._request, self.export(export_id), asked_type)
