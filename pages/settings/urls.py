from django.urls import path, re_path
from django.views.generic import RedirectView

from pages.settings import (
    account,
    exports,
    filters,
    imports,
    people,
    profile,
    sign_ins,
    suspended,
    two_factor,
)

urlpatterns = [
    path("settings", account.overview),
    path("settings/profile", profile.edit),
    path("settings/username", account.username),
    path("settings/password", account.password),
    path("settings/email", account.email),
    path("settings/two-factor", two_factor.show),
    path("settings/two-factor/confirm", two_factor.confirm),
    path("settings/sign-ins", sign_ins.show),
    path("settings/filters", filters.show),
    path("settings/filters/new", filters.edit),
    path("settings/filters/<id:filter_id>", filters.edit),
    path("settings/follow-requests", people.follow_requests),
    path("settings/blocks", people.blocks),
    path("settings/mutes", people.mutes),
    path("settings/import", imports.upload),
    path("settings/import/<id:import_id>", imports.show),
    path("settings/import/<id:import_id>/undo", imports.undo),
    path("settings/export", exports.show),
    path("settings/export/<id:export_id>", exports.download),
    path("settings/delete", account.delete),
    path("notices/leave", suspended.leave),
    # Where Mastodon's apps send people.
    re_path(r"^(?:auth/edit|settings/preferences)\Z", RedirectView.as_view(url="/settings")),
]
