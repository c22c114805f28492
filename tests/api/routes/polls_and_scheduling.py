from datetime import timedelta

from django.utils import timezone

from tests.api.routes import OWNER_ONLY, SIGNED_IN, Row, answering

LATER = {"scheduled_at": (timezone.now() + timedelta(days=2)).isoformat()}
SCHEDULED = "/v1/scheduled-tweets/<id:scheduled_id>"

ROWS = [
    Row(
        "POST /v1/tweets/<id:tweet_id>/vote",
        (401, 200, 404, 403, 400),
        {"choices": [0]},
        path="/v1/tweets/{poll_id}/vote",
    ),
    Row("POST /v1/scheduled-tweets", answering(201, SIGNED_IN), {"text": "hi", **LATER}),
    Row("GET /v1/scheduled-tweets", SIGNED_IN, path="/v1/scheduled-tweets?{scheduled_id}"),
    Row(f"GET {SCHEDULED}", OWNER_ONLY),
    Row(f"PATCH {SCHEDULED}", OWNER_ONLY, LATER),
    Row(f"DELETE {SCHEDULED}", answering(204, OWNER_ONLY)),
]
