from functools import partial

from tests.api.routes import ALIKE, Row, answering

Page = partial(Row, by_cookie=True, as_form=True)
ABSENT = answering(404, ALIKE)

# The site has no provider here. tests/sso/ has one.
ROWS = [
    Page("GET /auth/oidc", ABSENT),
    Page("POST /auth/oidc", ABSENT),
    Page("GET /auth/oidc/callback", ABSENT),
    Page("GET /auth/oidc/join", ABSENT),
    Page("POST /auth/oidc/join", ABSENT),
    Page("GET /auth/oidc/confirm", (303, 404, 404, 303, 404)),
    Page("GET /settings/oidc", (303, 404, 404, 303, 404)),
    Page("POST /settings/oidc", (403, 404, 404, 403, 404)),
]
