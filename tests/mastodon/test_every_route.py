"""Every route, as five kinds of caller, and with every scope but the one that it needs."""

import re

import pytest

from accounts import scopes, standing, tokens
from api.mastodon import absent, urls
from tests.jobs import drain
from tests.mastodon.apps import App, file
from tests.media import samples

CALLERS = ("stranger", "other", "blocked", "suspended", "owner")
OPEN = 200, 200, 200, 200, 200
PUBLIC = 200, 200, 200, 403, 200
PUBLIC_TWEET = 200, 200, 404, 403, 200
SIGNED_IN = 401, 200, 200, 403, 200
ON_TWEET = 401, 200, 404, 403, 200
ON_ACCOUNT = 401, 200, 200, 403, 422
OWNERS = 401, 404, 404, 403, 200

# Ids in a path are the owner's, or those of its things. Rows run in this order.
TABLE = {
    "GET v1/instance": (None, OPEN),
    "GET v2/instance": (None, OPEN),
    "GET v1/tags/:tag": (None, OPEN),
    "GET v1/timelines/home": ("read:statuses", SIGNED_IN),
    "GET v1/timelines/public": ("read:statuses", PUBLIC),
    "GET v1/timelines/tag/:tag": ("read:statuses", PUBLIC),
    "GET v2/search": ("read:search", PUBLIC),
    "GET v1/accounts/search": ("read:accounts", SIGNED_IN),
    "GET v1/accounts/lookup": ("read:accounts", PUBLIC),
    "GET v1/accounts/:user_id": ("read:accounts", PUBLIC),
    "GET v1/accounts/:user_id/statuses": ("read:statuses", PUBLIC),
    "GET v1/accounts/:user_id/followers": ("read:accounts", PUBLIC),
    "GET v1/accounts/:user_id/following": ("read:accounts", PUBLIC),
    "GET v1/accounts/relationships": ("read:follows", SIGNED_IN),
    "GET v1/accounts/familiar_followers": ("read:follows", SIGNED_IN),
    "GET v1/accounts/verify_credentials": ("profile", SIGNED_IN),
    "PATCH v1/accounts/update_credentials": ("write:accounts", SIGNED_IN),
    "DELETE v1/profile/avatar": ("write:accounts", SIGNED_IN),
    "DELETE v1/profile/header": ("write:accounts", SIGNED_IN),
    "POST v1/accounts": ("write:accounts", (401, 403, 403, 403, 403)),
    "GET v1/preferences": ("read:accounts", SIGNED_IN),
    "GET v1/blocks": ("read:blocks", SIGNED_IN),
    "GET v1/mutes": ("read:mutes", SIGNED_IN),
    "GET v1/favourites": ("read:favourites", SIGNED_IN),
    "GET v1/bookmarks": ("read:bookmarks", SIGNED_IN),
    "GET v1/markers": ("read:statuses", SIGNED_IN),
    "POST v1/markers": ("write:statuses", SIGNED_IN),
    "GET v1/notifications": ("read:notifications", SIGNED_IN),
    "GET v1/notifications/:notification_id": ("read:notifications", OWNERS),
    "POST v1/notifications/:notification_id/dismiss": ("write:notifications", OWNERS),
    "POST v1/notifications/clear": ("write:notifications", SIGNED_IN),
    "POST v1/media": ("write:media", SIGNED_IN),
    "POST v2/media": ("write:media", SIGNED_IN),
    "GET v1/media/:media_id": ("write:media", OWNERS),
    "PUT v1/media/:media_id": ("write:media", OWNERS),
    "POST v1/statuses": ("write:statuses", SIGNED_IN),
    "GET v1/statuses/:tweet_id": ("read:statuses", PUBLIC_TWEET),
    "GET v1/statuses/:tweet_id/context": ("read:statuses", PUBLIC_TWEET),
    "GET v1/statuses/:tweet_id/source": ("read:statuses", PUBLIC_TWEET),
    "POST v1/statuses/:tweet_id/favourite": ("write:favourites", ON_TWEET),
    "POST v1/statuses/:tweet_id/reblog": ("write:statuses", ON_TWEET),
    "POST v1/statuses/:tweet_id/bookmark": ("write:bookmarks", ON_TWEET),
    "POST v1/statuses/:tweet_id/pin": ("write:accounts", (401, 422, 404, 403, 200)),
    "GET v1/statuses/:tweet_id/favourited_by": ("read:accounts", PUBLIC_TWEET),
    "GET v1/statuses/:tweet_id/reblogged_by": ("read:accounts", PUBLIC_TWEET),
    "POST v1/statuses/:tweet_id/unfavourite": ("write:favourites", ON_TWEET),
    "POST v1/statuses/:tweet_id/unreblog": ("write:statuses", ON_TWEET),
    "POST v1/statuses/:tweet_id/unbookmark": ("write:bookmarks", ON_TWEET),
    "POST v1/statuses/:tweet_id/unpin": ("write:accounts", ON_TWEET),
    "PUT v1/statuses/:tweet_id": ("write:statuses", (401, 422, 422, 403, 422)),
    "DELETE v1/statuses/:tweet_id": ("write:statuses", (401, 403, 404, 403, 200)),
    "GET v1/follow_requests": ("read:follows", SIGNED_IN),
    "POST v1/follow_requests/:user_id/authorize": ("write:follows", (401, 404, 404, 403, 422)),
    "POST v1/follow_requests/:user_id/reject": ("write:follows", ON_ACCOUNT),
    "POST v1/accounts/:user_id/follow": ("write:follows", (401, 200, 403, 403, 422)),
    "POST v1/accounts/:user_id/unfollow": ("write:follows", ON_ACCOUNT),
    "POST v1/accounts/:user_id/remove_from_followers": ("write:follows", ON_ACCOUNT),
    "POST v1/accounts/:user_id/mute": ("write:mutes", ON_ACCOUNT),
    "POST v1/accounts/:user_id/unmute": ("write:mutes", ON_ACCOUNT),
    "POST v1/accounts/:user_id/block": ("write:blocks", ON_ACCOUNT),
    "POST v1/accounts/:user_id/unblock": ("write:blocks", ON_ACCOUNT),
}


def test_the_table_has_every_route():
    routes = {
        f"{method.upper()} {re.sub(r'<[a-z]+(:[a-z_]+)>', lambda m: m[1], str(each.pattern))[4:]}"
        for each in urls.urlpatterns
        if (view := getattr(each.callback, "cls", absent.Absent)) is not absent.Absent
        for method in view.http_method_names
        if hasattr(view, method)
    }
    assert routes == set(TABLE)


@pytest.fixture
def world(person):
    owner, other, blocked, suspended = map(person, ("owner", "other", "blocked", "suspended"))
    ids = {"user_id": owner.id, "tweet_id": owner.tweet("#tea confidential"), "tag": "tea"}
    other.like(ids["tweet_id"]), blocked.like(ids["tweet_id"]), blocked.bookmark(ids["tweet_id"])
    owner.block(blocked)
    standing.suspend(int(suspended.id))
    drain()
    ids["notification_id"] = owner.app.ids("notifications")[0]
    ids["media_id"] = owner.app.upload(samples.photo())["id"]
    return ids, [App(), other.app, blocked.app, suspended.app, owner.app]


def send(app, route, ids):
    method, path = re.sub(r":(\w+)", lambda match: ids[match[1]], route).split()
    query = {"q": "tea", "acct": "owner", "id": ids["user_id"], "status": "hi"}
    query["account_id"] = ids["user_id"]
    body = {"file": file(samples.photo())} if path.endswith("media") else None
    return app.send(method, f"/api/{path}", body, encoding="multipart", **query)


def test_each_caller_gets_what_the_table_says(world):
    ids, apps = world
    for route, (_, expected) in TABLE.items():
        answers = dict(zip(CALLERS, (send(app, route, ids) for app in apps), strict=True))
        assert tuple(answer.status_code for answer in answers.values()) == expected, route
        assert "confidential" not in answers["blocked"].text + answers["suspended"].text, route


def test_each_route_needs_its_scope_and_no_other(world):
    ids, _ = world
    for route, (scope, expected) in TABLE.items():
        if scope:
            others = [each for each in scopes.KNOWN if not scopes.cover([each], scope)]
            refused = send(App(tokens.issue(int(ids["user_id"]), scopes=others)), route, ids)
            assert (refused.status_code, scope in refused.text) == (403, True), route
        narrow = App(tokens.issue(int(ids["user_id"]), scopes=[scope or "push"]))
        assert send(narrow, route, ids).status_code == expected[-1], route
