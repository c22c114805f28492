"""Export and deletion for a suspended account, which has only the sign-in of `pages.notices`."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import signin
from core.errors import Problem
from core.paging.bounds import Bounds
from moderation import own_account
from pages import frame
from pages.forms import Form
from pages.settings.account import Deletion
from transfer import jobs
from transfer.exports import downloading, exporting
from transfer.models import UNDER_WAY, Export


@sensitive_post_parameters()
@frame.form_page
def leave(request: HttpRequest) -> Any:
    visit, asked = request.POST.get("visit", ""), request.POST.get("do")
    try:
        user = signin.visitor(visit)
    except Problem as problem:
        return frame.redirect("/notices", problem.detail)
    deletion = Deletion.of(request) if asked == "delete" else Deletion()
    if not user.has_usable_password():  # The visit began at the provider, minutes ago.
        deletion.do_without_password(user)
    form = deletion if asked == "delete" else Form.of(request)
    if form.is_valid():
        with form.attempt():
            if asked == "delete":
                own_account.delete(user.id, password=form.cleaned_data["password"])
                return frame.redirect("/", "Your account is deleted.")
            if asked == "export":
                exporting.start(user.id)
            if asked == "download" and (export := _newest_export(user.id)):
                return downloading.response(request, export)
    return _show(request, form, user.id, deletion=deletion, visit=visit, username=user.username)


def _show(request: HttpRequest, form: Form, user_id: int, **context: object) -> HttpResponse:
    export = _newest_export(user_id)
    return form.page(
        request,
        "pages/settings/suspended.html",
        export=export,
        is_under_way=export and export.state in UNDER_WAY,
        **context,
    )


def _newest_export(user_id: int) -> Export | None:
    whole = jobs.page(Export.objects.filter(list_kind=""), user_id, Bounds(limit=1))
    return next(iter(whole.items), None)
