"""What a moderator may not do, and a superuser may, is in tests/moderation/test_staff.py."""

from tests.api.routes import ALIKE, Row, answering

STAFF_ONLY = (302, 302, 302, 302, 200)


def page(route, statuses=STAFF_ONLY, path=None):
    """An empty form changes nothing, so it is answered as a read is."""
    options = {"path": path and f"/admin/{path}", "as_form": True, "by_session": True}
    return [Row(f"{method} /admin/{route}", statuses, **options) for method in ("GET", "POST")]


ROWS = [
    Row("ANY /admin", answering(302, ALIKE)),
    Row("POST /admin/logout/", answering(302, ALIKE), by_session=True),
    Row("GET /admin/jsi18n/", STAFF_ONLY, by_session=True),
    *page("login/", ALIKE),
    *page(""),
    *page("two-factor/"),
    *page("media/<path:name>", path="media/{file_name}"),
    *page("evidence/<int:pk>/<int:at>", path="evidence/{evidence_id}/0"),
    *page("reports/"),
    *page("reports/<int:pk>/", path="reports/{case.id}/"),
    *page("appeals/"),
    *page("appeals/<int:pk>/", path="appeals/{appeal_id}/"),
    *page("sign-ups/"),
    *page("accounts/"),
    *page("accounts/<int:pk>/", path="accounts/{user_id}/"),
    *page("tweets/"),
    *page("tweets/<int:pk>/", path="tweets/{tweet_id}/"),
    *page("invites/"),
    *page("invites/add/"),
    *page("block-lists/"),
    *page("block-lists/add/"),
    *page("actions/"),
    *page("actions/<int:pk>/", path="actions/{action_id}/"),
    *page("audit-log/"),
    *page("parked-jobs/"),
]
