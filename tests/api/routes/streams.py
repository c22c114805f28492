"""Only the stream process opens one. A web process checks the caller, and then says so."""

from tests.api.routes import ALIKE, SIGNED_IN, Row, answering

ELSEWHERE = answering(503, SIGNED_IN)

ROWS = [
    Row("GET /v1/stream", ELSEWHERE),
    Row("GET /api/v1/streaming", ELSEWHERE, path="/api/v1/streaming?stream=user"),
    Row("GET /api/v1/streaming/<path:name>", ELSEWHERE, path="/api/v1/streaming/public/local"),
    Row("GET /api/v1/streaming/health", answering(503, ALIKE)),
]
