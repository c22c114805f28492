"""The scope that each /v1 route needs. A route that is not listed here is closed to apps."""

from typing import Any

USER = "users/<id:user_id>"
TWEET = "tweets/<id:tweet_id>"
LIST = "lists/<id:list_id>"
METHODS = ("GET", "POST", "PATCH", "DELETE")

# Reading one of an area's routes needs `read:AREA`, and any other method `write:AREA`.
AREAS = {
    "statuses": (
        *(f"{TWEET}/vote", "scheduled-tweets", "scheduled-tweets/<id:scheduled_id>"),
        *("timeline/home", "timeline/public", "timeline/user/<id:user_id>"),
        *("timeline/tag/<str:tag>", "tweets", TWEET, "conversations", "stream"),
        *(f"{TWEET}/{part}" for part in ("thread", "history", "retweet", "quotes")),
        f"{TWEET}/quotes/<id:quote_id>",
    ),
    "accounts": (
        "users",
        f"{USER}/note",
        *("suggestions", "suggestions/<id:user_id>", "announcements/<id:announcement_id>/dismiss"),
        *("users/me", "users/by/<str:username>", USER, f"{TWEET}/likes", f"{TWEET}/retweets"),
        *(f"{USER}/{part}" for part in ("followers", "following", "mutuals", "not-following-back")),
    ),
    "follows": (
        "relationships",
        *(f"{USER}/{part}" for part in ("follow", "relationship", "followers-you-know")),
        *("follow-requests", "followed-tags", "tags/<str:tag>/follow"),
        *(f"follow-requests/<id:user_id>/{verb}" for verb in ("accept", "reject")),
    ),
    "blocks": ("blocks", f"{USER}/block"),
    "bookmarks": ("bookmarks", f"{TWEET}/bookmark"),
    "conversations": tuple(f"conversations/<id:conversation_id>{end}" for end in ("", "/read")),
    "favourites": (f"{USER}/likes", f"{TWEET}/like"),
    "filters": ("filters", "filters/<id:filter_id>"),
    "lists": (
        *("lists", LIST, "timeline/list/<id:list_id>"),
        *(f"{LIST}/members", f"{LIST}/members/<id:user_id>"),
    ),
    "media": ("media", "media/<id:media_id>"),
    "mutes": ("mutes", f"{USER}/mute", f"{TWEET}/mute"),
    "notifications": ("notifications", "notifications/read"),
    "reports": ("reports",),
    "search": ("search",),
}
# Only for the owner's own tokens, with plain `read` or `write`.
OWNER_ONLY = (
    "users/me/otp/recovery-codes",
    *("confirmations", "password-resets", "tokens", "tokens/<id:token_id>"),
    *(f"users/me/{part}" for part in ("account", "password", "email", "otp", "otp/confirm")),
    *("imports", "imports/<id:import_id>", "notices", "appeals"),
    *("exports", "exports/<id:export_id>", "exports/<id:export_id>/download"),
)
_OWNER_ONLY_METHODS = {"users": ("POST",), "users/me": ("DELETE",)}
_EXCEPTIONS: dict[str, dict[str, str | None]] = {
    "users/me": {"GET": "profile", "DELETE": "write"},
    "media/<id:media_id>": {"GET": "write:media"},  # It only shows one's own uploads.
    **{route: {"GET": None} for route in ("site", "site/challenge", "trends", "directory")},
    "tokens/current": {"DELETE": None},  # Any token may give itself up.
}
_AREA_OF = {route: area for area, routes in AREAS.items() for route in routes}
LISTED = {*_AREA_OF, *_EXCEPTIONS, *OWNER_ONLY}


def view_options(route: str) -> dict[str, Any]:
    """The attributes of `api.http.view.BaseView` for this route, to pass to `as_view`."""
    if route in OWNER_ONLY or route not in LISTED:
        return {"closed_to_apps": METHODS}
    area = _AREA_OF.get(route)
    usual = {m: f"{'read' if m == 'GET' else 'write'}:{area}" for m in METHODS} if area else {}
    return {
        "scopes": usual | _EXCEPTIONS.get(route, {}),
        "closed_to_apps": _OWNER_ONLY_METHODS.get(route, ()),
    }
