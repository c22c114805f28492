from tests.api.routes import ALIKE, MEMBERS_READ, MEMBERS_SEND, Row, answering
from tests.api.routes.members import Page

REFUSED = (403, 400, 400, 403, 400)  # An empty form.
OWNER_READS = (303, 404, 404, 303, 200)
OWNER_SENDS = (403, 404, 404, 403, 303)


def form(route, sent=REFUSED, read=MEMBERS_READ, body=None):
    return [Page(f"GET /settings/{route}", read), Page(f"POST /settings/{route}", sent, body)]


ROWS = [
    Row(r"ANY /^(?:auth/edit|settings/preferences)\Z", answering(302, ALIKE), path="/auth/edit"),
    Page("GET /settings", MEMBERS_READ),
    Page("GET /settings/filters", MEMBERS_READ),
    Page("GET /settings/follow-requests", MEMBERS_READ),
    Page("GET /settings/export/<id:export_id>", OWNER_READS),
    Page("GET /notices/leave", answering(303, ALIKE)),
    Page("POST /notices/leave", answering(303, ALIKE)),
    *form("profile"),
    *form("username"),
    *form("password"),
    *form("email"),
    *form("two-factor"),
    *form("two-factor/confirm", MEMBERS_SEND, answering(303, MEMBERS_READ)),
    *form("sign-ins", MEMBERS_SEND),
    *form("filters/new"),
    *form("filters/<id:filter_id>", OWNER_SENDS, OWNER_READS, {"delete": ""}),
    *form("blocks"),
    *form("mutes"),
    *form("import"),
    *form("import/<id:import_id>", (403, 404, 404, 403, 409), OWNER_READS),
    *form("import/<id:import_id>/undo", OWNER_SENDS, OWNER_READS),
    *form("export", MEMBERS_SEND),
    *form("delete"),
]
