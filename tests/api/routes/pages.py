from tests.api.routes import ALIKE, Row, answering

REFUSED = answering(400, ALIKE)

ROWS = [
    Row("ANY /", answering(302, ALIKE)),
    Row("GET /t/<str:short_id>", ALIKE),
    Row("GET /media/<path:name>", ALIKE, path="/media/{file_name}"),
    Row("GET /confirm-email", REFUSED, path="/confirm-email?key=guess"),
    Row("POST /confirm-email", REFUSED, path="/confirm-email?key=guess", as_form=True),
    Row("GET /reset-password", ALIKE),
    Row("POST /reset-password", REFUSED, path="/reset-password?key=guess", as_form=True),
    Row("ANY /healthz", ALIKE),
    Row("ANY /readyz", ALIKE),
]
