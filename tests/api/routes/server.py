"""No account's token opens these. tests/server calls them with a key."""

from tests.api.routes import Row
from tests.api.routes.admin import page

NOBODY = (401, 403, 403, 403, 403)
USER = "/v1/server/users/<str:external_id>"

ROWS = [
    Row("GET /v1/server/events", NOBODY),
    *(Row(f"{m} {USER}", NOBODY, path="/v1/server/users/1") for m in ("GET", "PUT", "DELETE")),
    *(
        Row(f"{method} {USER}/tokens", NOBODY, path="/v1/server/users/1/tokens")
        for method in ("POST", "DELETE")
    ),
    Row("POST /v1/server/follows", NOBODY),
    Row("POST /v1/server/actions", NOBODY),
    Row("POST /v1/server/actions/<id:action_id>/undo", NOBODY, path="/v1/server/actions/1/undo"),
    Row("GET /v1/server/webhooks", NOBODY),
    Row("POST /v1/server/webhooks", NOBODY),
    Row("DELETE /v1/server/webhooks/<id:webhook_id>", NOBODY, path="/v1/server/webhooks/1"),
    *page("server-keys/"),
    *page("webhooks/"),
    *page("webhook-attempts/"),
    *page("webhook-attempts/<int:pk>/", (302,) * 5, path="webhook-attempts/1/"),
]
