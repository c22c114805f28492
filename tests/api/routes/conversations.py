from tests.api.routes import OWNER_ONLY, SIGNED_IN, Row, answering

CONVERSATION = "/v1/conversations/<id:conversation_id>"

ROWS = [
    Row("GET /v1/conversations", SIGNED_IN),
    Row(f"POST {CONVERSATION}/read", answering(204, OWNER_ONLY)),
    Row(f"DELETE {CONVERSATION}", answering(204, OWNER_ONLY)),
]
