from tests.api.routes import (
    ALIKE,
    OWNER_ONLY,
    PUBLIC,
    SIGNED_IN,
    SIGNED_IN_UNLESS_BLOCKED,
    UNLESS_BLOCKED,
    Row,
    answering,
)
from tests.api.routes.v1 import photo

ACCOUNT = "/api/v1/accounts/<id:user_id>"
STATUS = "/api/v1/statuses/<id:tweet_id>"
REQUEST = "/api/v1/follow_requests/<id:user_id>"
GROUP = "/api/v2/notifications/<str:group_key>"
FILTERED = "/api/v1/notifications/requests"
TO_ANOTHER = (401, 200, 200, 403, 422)

# By the scope that Mastodon documents for each, which tests/mastodon/test_scopes.py checks.
BY_SCOPE = {
    "profile": [
        Row("GET /api/v1/accounts/verify_credentials", SIGNED_IN),
    ],
    "read:accounts": [
        Row("GET /api/v1/accounts", PUBLIC, path="/api/v1/accounts?id[]={user_id}"),
        Row("GET /api/v1/accounts/search", SIGNED_IN, path="/api/v1/accounts/search?q=owner"),
        Row("GET /api/v1/accounts/lookup", PUBLIC, path="/api/v1/accounts/lookup?acct=owner"),
        Row(f"GET {ACCOUNT}", PUBLIC),
        Row(f"GET {ACCOUNT}/followers", PUBLIC),
        Row(f"GET {ACCOUNT}/following", PUBLIC),
        Row("GET /api/v1/preferences", SIGNED_IN),
        Row(f"GET {STATUS}/favourited_by", UNLESS_BLOCKED),
        Row(f"GET {STATUS}/reblogged_by", UNLESS_BLOCKED),
    ],
    "read:blocks": [
        Row("GET /api/v1/blocks", SIGNED_IN),
    ],
    "read:bookmarks": [
        Row("GET /api/v1/bookmarks", SIGNED_IN),
    ],
    "read:favourites": [
        Row("GET /api/v1/favourites", SIGNED_IN),
    ],
    "read:follows": [
        Row(
            "GET /api/v1/accounts/relationships",
            SIGNED_IN,
            path="/api/v1/accounts/relationships?id[]={user_id}",
        ),
        Row(
            "GET /api/v1/accounts/familiar_followers",
            SIGNED_IN,
            path="/api/v1/accounts/familiar_followers?id[]={user_id}",
        ),
        Row("GET /api/v1/follow_requests", SIGNED_IN),
    ],
    "read:mutes": [
        Row("GET /api/v1/mutes", SIGNED_IN),
    ],
    "read:notifications": [
        Row("GET /api/v2/notifications", SIGNED_IN, path="/api/v2/notifications?{query}"),
        Row(f"GET {GROUP}", OWNER_ONLY),
        Row(f"GET {GROUP}/accounts", SIGNED_IN),
        *(
            Row(f"GET /api/v{n}/notifications/{part}", SIGNED_IN)
            for n in (1, 2)
            for part in ("unread_count", "policy")
        ),
        Row(f"GET {FILTERED}", SIGNED_IN),
        Row(f"GET {FILTERED}/merged", SIGNED_IN),
        Row(f"GET {FILTERED}/<id:sender_id>", OWNER_ONLY),
        Row("GET /api/v1/notifications", SIGNED_IN, path="/api/v1/notifications?{query}"),
        Row("GET /api/v1/notifications/<id:notification_id>", OWNER_ONLY),
    ],
    "read:search": [
        Row("GET /api/v2/search", PUBLIC, path="/api/v2/search?q={query}"),
    ],
    "read:statuses": [
        Row("GET /api/v1/statuses", PUBLIC, path="/api/v1/statuses?id[]={tweet_id}"),
        Row("GET /api/v1/polls/<id:tweet_id>", UNLESS_BLOCKED, path="/api/v1/polls/{poll_id}"),
        Row("GET /api/v1/scheduled_statuses", SIGNED_IN),
        Row("GET /api/v1/scheduled_statuses/<id:scheduled_id>", OWNER_ONLY),
        Row("GET /api/v1/timelines/home", SIGNED_IN),
        Row("GET /api/v1/timelines/public", PUBLIC),
        Row(
            "GET /api/v1/timelines/tag/<str:tag>",
            PUBLIC,
            path="/api/v1/timelines/tag/{tag}?{query}",
        ),
        Row(f"GET {ACCOUNT}/statuses", PUBLIC),
        Row("GET /api/v1/timelines/direct", SIGNED_IN),
        Row("GET /api/v1/conversations", SIGNED_IN),
        Row("GET /api/v1/markers", SIGNED_IN),
        Row(f"GET {STATUS}", UNLESS_BLOCKED),
        Row(f"GET {STATUS}/context", UNLESS_BLOCKED),
        Row(f"GET {STATUS}/quotes", SIGNED_IN_UNLESS_BLOCKED),
        Row(f"GET {STATUS}/history", UNLESS_BLOCKED),
        Row(f"GET {STATUS}/source", UNLESS_BLOCKED),
    ],
    "write:accounts": [
        Row("PATCH /api/v1/accounts/update_credentials", SIGNED_IN),
        Row("DELETE /api/v1/profile/avatar", SIGNED_IN),
        Row("DELETE /api/v1/profile/header", SIGNED_IN),
        Row("POST /api/v1/accounts", (401, 403, 403, 403, 403)),
        Row(f"POST {STATUS}/pin", (401, 422, 404, 403, 200)),
        Row(f"POST {STATUS}/unpin", SIGNED_IN_UNLESS_BLOCKED),
    ],
    "write:blocks": [
        Row(f"POST {ACCOUNT}/block", TO_ANOTHER),
        Row(f"POST {ACCOUNT}/unblock", TO_ANOTHER),
    ],
    "write:bookmarks": [
        Row(f"POST {STATUS}/bookmark", SIGNED_IN_UNLESS_BLOCKED),
        Row(f"POST {STATUS}/unbookmark", SIGNED_IN_UNLESS_BLOCKED),
    ],
    "write:conversations": [
        Row("POST /api/v1/conversations/<id:conversation_id>/read", OWNER_ONLY),
        Row("POST /api/v1/conversations/<id:conversation_id>/unread", OWNER_ONLY),
        Row("DELETE /api/v1/conversations/<id:conversation_id>", OWNER_ONLY),
    ],
    "write:favourites": [
        Row(f"POST {STATUS}/favourite", SIGNED_IN_UNLESS_BLOCKED),
        Row(f"POST {STATUS}/unfavourite", SIGNED_IN_UNLESS_BLOCKED),
    ],
    "write:follows": [
        Row(
            f"POST {REQUEST}/authorize",
            OWNER_ONLY,
            path="/api/v1/follow_requests/{requester_id}/authorize",
        ),
        Row(
            f"POST {REQUEST}/reject",
            SIGNED_IN,
            path="/api/v1/follow_requests/{requester_id}/reject",
        ),
        Row(f"POST {ACCOUNT}/follow", (401, 200, 403, 403, 422)),
        Row(f"POST {ACCOUNT}/unfollow", TO_ANOTHER),
        Row(f"POST {ACCOUNT}/remove_from_followers", TO_ANOTHER),
    ],
    "write:media": [
        Row("POST /api/v1/media", SIGNED_IN, photo, as_form=True),
        Row("POST /api/v2/media", SIGNED_IN, photo, as_form=True),
        Row("GET /api/v1/media/<id:media_id>", OWNER_ONLY),
        Row("PUT /api/v1/media/<id:media_id>", OWNER_ONLY),
        Row("DELETE /api/v1/media/<id:media_id>", OWNER_ONLY),
    ],
    "write:mutes": [
        Row(f"POST {ACCOUNT}/mute", TO_ANOTHER),
        Row(f"POST {ACCOUNT}/unmute", TO_ANOTHER),
    ],
    "write:notifications": [
        Row(f"POST {GROUP}/dismiss", SIGNED_IN),
        *(
            Row(f"{method} /api/v{n}/notifications/policy", SIGNED_IN)
            for n in (1, 2)
            for method in ("PUT", "PATCH")
        ),
        *(Row(f"POST {FILTERED}/{verb}", SIGNED_IN) for verb in ("accept", "dismiss")),
        *(
            Row(f"POST {FILTERED}/<id:sender_id>/{verb}", OWNER_ONLY)
            for verb in ("accept", "dismiss")
        ),
        Row("POST /api/v2/notifications/clear", SIGNED_IN),
        Row("POST /api/v1/notifications/<id:notification_id>/dismiss", OWNER_ONLY),
        Row("POST /api/v1/notifications/clear", SIGNED_IN),
    ],
    "write:reports": [
        Row("POST /api/v1/reports", TO_ANOTHER, {"account_id": "{user_id}"}),
    ],
    "write:statuses": [
        Row(
            "POST /api/v1/polls/<id:tweet_id>/votes",
            (401, 200, 404, 403, 422),
            {"choices": [0]},
            path="/api/v1/polls/{poll_id}/votes",
        ),
        Row("PUT /api/v1/scheduled_statuses/<id:scheduled_id>", OWNER_ONLY),
        Row("DELETE /api/v1/scheduled_statuses/<id:scheduled_id>", OWNER_ONLY),
        Row("POST /api/v1/markers", SIGNED_IN),
        Row("POST /api/v1/statuses", SIGNED_IN, {"status": "hi"}),
        Row(f"POST {STATUS}/reblog", SIGNED_IN_UNLESS_BLOCKED),
        Row(f"POST {STATUS}/unreblog", SIGNED_IN_UNLESS_BLOCKED),
        Row(f"PUT {STATUS}", OWNER_ONLY, {"status": "Edited"}),
        Row(f"PUT {STATUS}/interaction_policy", OWNER_ONLY),
        Row(
            f"POST {STATUS}/quotes/<id:quote_id>/revoke",
            (401, 403, 404, 403, 200),
        ),
        Row(f"DELETE {STATUS}", (401, 403, 404, 403, 200)),
    ],
    None: [
        Row("GET /api/v1/instance", ALIKE),
        Row("GET /api/v2/instance", ALIKE),
        Row("GET /api/v1/tags/<str:tag>", PUBLIC),
        Row("GET /api/<path:rest>", PUBLIC, path="/api/v1/custom_emojis"),
        Row("ANY /api/<path:rest>", answering(404, PUBLIC), path="/api/v1/nothing"),
    ],
}
ROWS = [row for rows in BY_SCOPE.values() for row in rows]
