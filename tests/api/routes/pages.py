from tests.api.routes import ALIKE, Row, answering
from tests.api.routes.v1 import newcomer

REFUSED = answering(400, ALIKE)

ROWS = [
    Row("GET /", ALIKE),
    Row("GET /@<str:username>", ALIKE),
    Row("GET /tags/<str:name>", ALIKE, path="/tags/{tag}"),
    Row(r"GET /^@[^/]+/(?P<tweet_id>[0-9]{1,19})\Z", answering(301, ALIKE), path="/@x/{tweet_id}"),
    Row("ANY /auth/password/new", answering(302, ALIKE)),
    Row("GET /auth/sign_up", ALIKE),
    Row("POST /auth/sign_up", ALIKE, newcomer, as_form=True),
    Row("GET /auth/setup", ALIKE),
    Row("POST /auth/setup", REFUSED, as_form=True),
    Row("GET /t/<str:short_id>", ALIKE),
    Row("GET /media/<path:name>", ALIKE, path="/media/{file_name}"),
    Row("GET /confirm-email", REFUSED, path="/confirm-email?key=guess"),
    Row("POST /confirm-email", REFUSED, path="/confirm-email?key=guess", as_form=True),
    Row("GET /reset-password", ALIKE),
    Row("POST /reset-password", REFUSED, path="/reset-password?key=guess", as_form=True),
    Row("GET /notices", ALIKE),
    Row("POST /notices", REFUSED, as_form=True),
    Row("ANY /healthz", ALIKE),
    Row("ANY /readyz", ALIKE),
    Row("ANY /metrics", answering(401, ALIKE)),
]
