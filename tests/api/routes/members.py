from functools import partial

from tests.api.routes import ALIKE, MEMBERS_READ, Row, answering

Page = partial(Row, by_cookie=True, as_form=True)

ROWS = [
    Page("GET /auth/sign_in", (200, 303, 303, 200, 303)),
    Page("POST /auth/sign_in", answering(400, ALIKE)),
    Page("GET /auth/sign_out", MEMBERS_READ),
    Page("POST /auth/sign_out", answering(303, ALIKE)),
    Page("GET /home", MEMBERS_READ),
    Page("POST /t/<str:short_id>/react", (403, 303, 404, 403, 303), {"do": "like"}),
    Page("POST /accounts/<id:user_id>/relationship", (403, 303, 403, 403, 400), {"do": "follow"}),
]
