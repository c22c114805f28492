import io

from tests.api.routes import EVEN_SUSPENDED, OWNER_ONLY, SIGNED_IN, Row, answering
from tests.transfer import archives

OWNER_EVEN_SUSPENDED = (401, 404, 404, 404, 200)


def archive(world, caller):
    return {"file": io.BytesIO(archives.archive(archives.tweet(1)))}


ROWS = [
    Row("POST /v1/imports", answering(202, SIGNED_IN), archive, as_form=True),
    Row("GET /v1/imports", SIGNED_IN),
    Row("GET /v1/imports/<id:import_id>", OWNER_ONLY),
    Row("DELETE /v1/imports/<id:import_id>", answering(202, OWNER_ONLY)),
    Row("POST /v1/exports", answering(202, EVEN_SUSPENDED)),
    Row("GET /v1/exports", EVEN_SUSPENDED),
    Row("GET /v1/exports/<id:export_id>", OWNER_EVEN_SUSPENDED),
    Row("DELETE /v1/exports/<id:export_id>", answering(204, OWNER_EVEN_SUSPENDED)),
    Row("GET /v1/exports/<id:export_id>/download", OWNER_EVEN_SUSPENDED),
]
