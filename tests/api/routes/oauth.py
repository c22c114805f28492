"""These go by an app's secret or a person's password. A token makes no difference."""

from tests.api.routes import ALIKE, Row
from tests.api.routes.v1 import credentials
from tests.oauth.flow import CALLBACK

CONSENT = "{consent_url}"


def password_grant(world, caller):
    return {"grant_type": "password", **world.app.keys, **credentials(world, caller)}


def revocation(world, caller):
    return {"token": "unknown", **world.app.keys}


ROWS = [
    Row("POST /api/v1/apps", ALIKE, {"client_name": "Finch", "redirect_uris": CALLBACK}),
    Row("GET /api/v1/apps/verify_credentials", (401, 401, 401, 403, 401)),
    Row("GET /oauth/authorize", ALIKE, path=CONSENT),
    Row("POST /oauth/authorize", (400, 303, 303, 403, 303), credentials, CONSENT, as_form=True),
    Row("POST /oauth/token", (400, 200, 200, 400, 200), password_grant),
    Row("POST /oauth/revoke", ALIKE, revocation),
    Row("GET /.well-known/oauth-authorization-server", ALIKE),
]
