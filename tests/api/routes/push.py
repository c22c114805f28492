from tests.api.routes import Row

# Nobody's token has the `push` scope here. tests/push/ has those that do.
ROWS = [
    Row(f"{method} /api/v1/push/subscription", (401, 403, 403, 403, 403))
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
]
