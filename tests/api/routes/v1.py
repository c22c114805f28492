import io

from tests.accounts.members import NEW_PASSWORD, PASSWORD
from tests.api.routes import (
    ALIKE,
    EVEN_SUSPENDED,
    OWNER_ONLY,
    PUBLIC,
    SIGNED_IN,
    SIGNED_IN_UNLESS_BLOCKED,
    UNLESS_BLOCKED,
    Row,
    answering,
)
from tests.media import samples

USER = "/v1/users/<id:user_id>"
TWEET = "/v1/tweets/<id:tweet_id>"
REQUEST = "/v1/follow-requests/<id:user_id>"
TO_ANOTHER = (401, 200, 200, 403, 400)
PROOF = {"password": PASSWORD}


def newcomer(world, caller):
    return {"username": f"new_{caller}", "email": f"new_{caller}@example.org", **PROOF}


def new_address(world, caller):
    return {"email": f"{caller}@example.net", **PROOF}


def credentials(world, caller):
    return {"username": caller, **PROOF}


def photo(world, caller):
    return {"file": io.BytesIO(samples.photo())}


ROWS = [
    Row("GET /v1/timeline/home", SIGNED_IN),
    Row("GET /v1/timeline/user/<id:user_id>", UNLESS_BLOCKED),
    Row("GET /v1/timeline/tag/<str:tag>", PUBLIC, path="/v1/timeline/tag/{tag}?{query}"),
    Row("GET /v1/timeline/public", PUBLIC),
    Row("GET /v1/search", PUBLIC, path="/v1/search?q={query}"),
    Row("GET /v1/notifications", SIGNED_IN, path="/v1/notifications?{query}"),
    Row("POST /v1/notifications/read", SIGNED_IN),
    Row("POST /v1/tweets", (401, 201, 404, 403, 201), {"text": "hi", "reply_to": "{tweet_id}"}),
    Row(f"GET {TWEET}", UNLESS_BLOCKED),
    Row(f"DELETE {TWEET}", (401, 403, 404, 403, 204)),
    Row(f"PATCH {TWEET}", (401, 403, 404, 403, 200), {"text": "Edited"}),
    Row(f"GET {TWEET}/history", UNLESS_BLOCKED),
    Row(f"GET {TWEET}/thread", UNLESS_BLOCKED),
    Row(f"POST {TWEET}/like", SIGNED_IN_UNLESS_BLOCKED),
    Row(f"DELETE {TWEET}/like", SIGNED_IN),
    Row(f"POST {TWEET}/retweet", SIGNED_IN_UNLESS_BLOCKED),
    Row(f"DELETE {TWEET}/retweet", SIGNED_IN),
    Row(f"POST {TWEET}/bookmark", SIGNED_IN_UNLESS_BLOCKED),
    Row(f"DELETE {TWEET}/bookmark", SIGNED_IN),
    Row(f"GET {TWEET}/likes", UNLESS_BLOCKED),
    Row(f"GET {TWEET}/retweets", UNLESS_BLOCKED),
    Row(f"GET {TWEET}/quotes", UNLESS_BLOCKED),
    Row(f"DELETE {TWEET}/quotes/<id:quote_id>", (401, 403, 404, 403, 204)),
    Row("GET /v1/bookmarks", SIGNED_IN),
    Row("POST /v1/media", answering(201, SIGNED_IN), photo, as_form=True),
    Row("GET /v1/media/<id:media_id>", OWNER_ONLY),
    Row("PATCH /v1/media/<id:media_id>", OWNER_ONLY, {"alt_text": "A kite"}),
    Row("POST /v1/users", answering(201, ALIKE), newcomer),
    Row("GET /v1/users/me", SIGNED_IN),
    Row("PATCH /v1/users/me", (401, 400, 400, 403, 200), {"pinned_tweet_id": "{tweet_id}"}),
    Row("DELETE /v1/users/me", answering(204, EVEN_SUSPENDED), PROOF),
    Row("GET /v1/users/me/account", EVEN_SUSPENDED),
    Row(
        "POST /v1/users/me/password",
        answering(204, SIGNED_IN),
        {"new_password": NEW_PASSWORD, **PROOF},
    ),
    Row("POST /v1/users/me/email", SIGNED_IN, new_address),
    Row("POST /v1/users/me/otp", answering(201, SIGNED_IN), PROOF),
    Row("DELETE /v1/users/me/otp", SIGNED_IN, {"otp": "000000", **PROOF}),
    Row("POST /v1/users/me/otp/confirm", answering(409, SIGNED_IN), {"otp": "000000"}),
    Row("POST /v1/users/me/otp/recovery-codes", answering(409, SIGNED_IN), {"otp": "0", **PROOF}),
    Row(
        "POST /v1/confirmations",
        answering(409, ALIKE),
        {"username": "owner", "email": "owner@example.net", **PROOF},
    ),
    Row("POST /v1/password-resets", answering(202, ALIKE), {"email": "owner@example.org"}),
    Row("POST /v1/tokens", (401, 201, 201, 201, 201), credentials),
    Row("GET /v1/tokens", SIGNED_IN),
    Row("DELETE /v1/tokens/current", answering(204, EVEN_SUSPENDED)),
    Row("DELETE /v1/tokens/<id:token_id>", answering(204, OWNER_ONLY)),
    Row("GET /v1/users/by/<str:username>", PUBLIC),
    Row(f"GET {USER}", PUBLIC),
    Row(f"GET {USER}/relationship", SIGNED_IN),
    Row(f"POST {USER}/follow", (401, 200, 403, 403, 400)),
    Row(f"DELETE {USER}/follow", TO_ANOTHER),
    Row(f"POST {USER}/block", TO_ANOTHER),
    Row(f"DELETE {USER}/block", TO_ANOTHER),
    Row(f"POST {USER}/mute", TO_ANOTHER),
    Row(f"DELETE {USER}/mute", TO_ANOTHER),
    Row(f"GET {USER}/likes", UNLESS_BLOCKED),
    Row(f"GET {USER}/followers", UNLESS_BLOCKED),
    Row(f"GET {USER}/following", UNLESS_BLOCKED),
    Row(f"GET {USER}/mutuals", UNLESS_BLOCKED),
    Row(f"GET {USER}/not-following-back", UNLESS_BLOCKED),
    Row(f"GET {USER}/followers-you-know", SIGNED_IN_UNLESS_BLOCKED),
    Row("GET /v1/blocks", SIGNED_IN),
    Row("GET /v1/mutes", SIGNED_IN),
    Row("GET /v1/follow-requests", SIGNED_IN),
    Row(f"POST {REQUEST}/accept", OWNER_ONLY, path="/v1/follow-requests/{requester_id}/accept"),
    Row(f"POST {REQUEST}/reject", SIGNED_IN, path="/v1/follow-requests/{requester_id}/reject"),
    Row(
        "POST /v1/reports", (401, 201, 404, 403, 400), {"tweet_id": "{tweet_id}", "reason": "spam"}
    ),
    Row("GET /v1/notices", EVEN_SUSPENDED),
    Row(
        "POST /v1/appeals", (401, 404, 404, 404, 201), {"action_id": "{action_id}", "text": "Why?"}
    ),
    Row("GET /v1/schema", ALIKE),
    Row("GET /v1/docs", ALIKE),
]
