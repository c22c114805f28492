"""Lists, followed hashtags, filters, notes and muted conversations, on both APIs."""

from tests.api.routes import OWNER_ONLY, SIGNED_IN, SIGNED_IN_UNLESS_BLOCKED, Row, answering

LIST, FILTER = "lists/<id:list_id>", "filters/<id:filter_id>"
KEYWORD, ENTRY = (
    "/api/v2/filters/keywords/<id:keyword_id>",
    "/api/v2/filters/statuses/<id:entry_id>",
)
PHRASE = "/api/v1/filters/<id:keyword_id>"
TITLE = {"title": "Zoo"}
FOR_HOME = {"title": "Zoo", "phrase": "gnu", "keyword": "gnu", "context": ["home"]}

BY_SCOPE = {
    "read:lists": [
        Row("GET /api/v1/lists", SIGNED_IN),
        Row(f"GET /api/v1/{LIST}", OWNER_ONLY),
        Row(f"GET /api/v1/{LIST}/accounts", OWNER_ONLY),
        Row("GET /api/v1/timelines/list/<id:list_id>", OWNER_ONLY),
        Row("GET /api/v1/accounts/<id:user_id>/lists", SIGNED_IN),
    ],
    "write:lists": [
        Row("POST /api/v1/lists", SIGNED_IN, TITLE),
        *(Row(f"{method} /api/v1/{LIST}", OWNER_ONLY, TITLE) for method in ("PUT", "PATCH")),
        Row(f"POST /api/v1/{LIST}/accounts", OWNER_ONLY, {"account_ids": "{user_id}"}),
        Row(f"DELETE /api/v1/{LIST}/accounts", OWNER_ONLY, {"account_ids": "{user_id}"}),
        Row(f"DELETE /api/v1/{LIST}", OWNER_ONLY),
    ],
    "read:filters": [
        *(Row(f"GET /api/{version}/filters", SIGNED_IN) for version in ("v1", "v2")),
        *(
            Row(f"GET /api/v2/{FILTER}{part}", OWNER_ONLY)
            for part in ("", "/keywords", "/statuses")
        ),
        *(Row(f"GET {route}", OWNER_ONLY) for route in (KEYWORD, ENTRY, PHRASE)),
    ],
    "write:filters": [
        *(Row(f"POST /api/{version}/filters", SIGNED_IN, FOR_HOME) for version in ("v1", "v2")),
        *(
            Row(f"{method} {route}", OWNER_ONLY, FOR_HOME)
            for method in ("PUT", "PATCH")
            for route in (f"/api/v2/{FILTER}", KEYWORD, PHRASE)
        ),
        Row(f"POST /api/v2/{FILTER}/keywords", OWNER_ONLY, FOR_HOME),
        Row(f"POST /api/v2/{FILTER}/statuses", OWNER_ONLY, {"status_id": "{tweet_id}"}),
        Row(f"DELETE {ENTRY}", OWNER_ONLY),
        Row(f"DELETE {KEYWORD}", OWNER_ONLY),
        Row(f"DELETE {PHRASE}", OWNER_ONLY, path="/api/v1/filters/{phrase_id}"),
        Row(f"DELETE /api/v2/{FILTER}", OWNER_ONLY),
    ],
    "read:follows": [Row("GET /api/v1/followed_tags", SIGNED_IN)],
    "write:follows": [
        Row(f"POST /api/v1/tags/<str:tag>/{verb}", SIGNED_IN) for verb in ("follow", "unfollow")
    ],
    "write:accounts": [Row("POST /api/v1/accounts/<id:user_id>/note", SIGNED_IN)],
    "write:mutes": [
        Row(f"POST /api/v1/statuses/<id:tweet_id>/{verb}", SIGNED_IN_UNLESS_BLOCKED)
        for verb in ("mute", "unmute")
    ],
}

ROWS = [
    *(row for rows in BY_SCOPE.values() for row in rows),
    *(
        row
        for kind, one in (("lists", LIST), ("filters", FILTER))
        for row in (
            Row(f"GET /v1/{kind}", SIGNED_IN),
            Row(f"POST /v1/{kind}", answering(201, SIGNED_IN), TITLE),
            Row(f"GET /v1/{one}", OWNER_ONLY),
            Row(f"PATCH /v1/{one}", OWNER_ONLY, TITLE),
            Row(f"DELETE /v1/{one}", answering(204, OWNER_ONLY)),
        )
    ),
    Row(f"GET /v1/{LIST}/members", OWNER_ONLY),
    *(Row(f"{each} /v1/{LIST}/members/<id:user_id>", OWNER_ONLY) for each in ("POST", "DELETE")),
    Row("GET /v1/timeline/list/<id:list_id>", OWNER_ONLY),
    Row("GET /v1/followed-tags", SIGNED_IN),
    *(Row(f"{method} /v1/tags/<str:tag>/follow", SIGNED_IN) for method in ("POST", "DELETE")),
    Row("POST /v1/users/<id:user_id>/note", SIGNED_IN, {"note": "Kind."}),
    Row("POST /v1/tweets/<id:tweet_id>/mute", SIGNED_IN_UNLESS_BLOCKED),
    Row("DELETE /v1/tweets/<id:tweet_id>/mute", SIGNED_IN),
]
