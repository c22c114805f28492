from tests.api.routes import ALIKE, SIGNED_IN, Row

ROWS = [
    *(
        Row(f"GET /.well-known/{name}", ALIKE)
        for name in ("nodeinfo", "host-meta", "host-meta.json")
    ),
    *(Row(f"GET /nodeinfo/{version}", ALIKE) for version in ("2.0", "2.1")),
    Row("GET /.well-known/webfinger", ALIKE, path="/.well-known/webfinger?resource=acct:owner"),
    *(Row(f"{method} /oauth/userinfo", SIGNED_IN) for method in ("GET", "POST")),
    Row("POST /api/v1/emails/confirmations", (401, 403, 403, 403, 403)),
]
