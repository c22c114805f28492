from tests.api.routes import PUBLIC, SIGNED_IN, Row

ROWS = [
    Row("GET /api/v1/accounts/<id:user_id>/featured_tags", PUBLIC),
    Row("GET /api/v1/featured_tags", SIGNED_IN),
    Row("GET /api/v1/featured_tags/suggestions", SIGNED_IN),
    Row("POST /api/v1/featured_tags", SIGNED_IN, {"name": "{tag}"}),
    Row(
        "DELETE /api/v1/featured_tags/<id:tag_id>",
        (401, 404, 404, 403, 404),
        path="/api/v1/featured_tags/1",
    ),
    *(Row(f"POST /api/v1/tags/<str:tag>/{verb}", SIGNED_IN) for verb in ("feature", "unfeature")),
]
