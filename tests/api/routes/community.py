from tests.api.routes import ALIKE, PUBLIC, SIGNED_IN, Row, answering
from tests.api.routes.admin import STAFF_ONLY, page

DISMISS = "announcements/<id:announcement_id>/dismiss"
LISTS = ("sign-up-blocks", "rules", "announcements", "staff-picks", "trends")
PAGES = (
    *("explore", "explore/suggestions", "directory", "about", "terms", "privacy-policy"),
    *("robots.txt", "@<str:username>.rss", "t/<str:short_id>/embed"),
)

ROWS = [
    Row("GET /v1/site", ALIKE),
    *(Row(f"GET /v1/{route}", PUBLIC) for route in ("site/challenge", "trends", "directory")),
    Row("GET /v1/suggestions", SIGNED_IN),
    Row("DELETE /v1/suggestions/<id:user_id>", answering(204, SIGNED_IN)),
    Row(f"POST /v1/{DISMISS}", answering(204, SIGNED_IN)),
    *(
        Row(f"GET /api/v1/instance/{name}", ALIKE)
        for name in ("rules", "extended_description", "privacy_policy")
    ),
    Row("GET /api/v1/instance/terms_of_service", answering(404, ALIKE)),
    Row(
        "GET /api/v1/instance/terms_of_service/<str:date>",
        answering(404, ALIKE),
        path="/api/v1/instance/terms_of_service/2020-01-01",
    ),
    *(Row(f"GET /api/v1/{route}", PUBLIC) for route in ("trends", "trends/tags", "directory")),
    *(Row(f"GET /api/{version}/suggestions", SIGNED_IN) for version in ("v1", "v2")),
    Row("DELETE /api/v1/suggestions/<id:user_id>", SIGNED_IN),
    Row("GET /api/v1/announcements", SIGNED_IN),
    Row(f"POST /api/v1/{DISMISS}", SIGNED_IN),
    Row("GET /api/oembed", ALIKE, path="/api/oembed?url=http://127.0.0.1:8000/t/{short_id}"),
    *(Row(f"GET /{route}", ALIKE) for route in PAGES),
    *(Row(f"ANY /{route}", answering(302, ALIKE)) for route in ("about/more", "terms-of-service")),
    Row(r"ANY /^public(?:/local)?\Z", answering(302, ALIKE), path="/public"),
    Row("GET /invite/<str:code>", answering(303, ALIKE), path="/invite/guess"),
    Row("GET /tags/<str:name>.rss", ALIKE, path="/tags/{tag}.rss"),
    Row("GET /site/logo/<str:name>", answering(404, ALIKE), path="/site/logo/none.png"),
    Row(r"GET /^site/accent/(?P<colour>[0-9a-f]{6})\.css\Z", ALIKE, path="/site/accent/00aa55.css"),
    Row("GET /welcome", (303, 200, 200, 303, 200), by_cookie=True),
    *(
        Row(f"POST /{route}", (403, 303, 303, 403, 303), as_form=True, by_cookie=True)
        for route in (DISMISS, "explore/suggestions/<id:user_id>/dismiss", "directory/listing")
    ),
    *(row for name in LISTS for route in (f"{name}/", f"{name}/add/") for row in page(route)),
    *page("rules/<int:pk>/", path="rules/{rule_id}/"),
    *page("announcements/<int:pk>/", path="announcements/{announcement_id}/"),
    Row("GET /admin/settings/", STAFF_ONLY, by_session=True),
    Row("POST /admin/settings/", STAFF_ONLY, {"accent": "none"}, as_form=True, by_session=True),
]
