"""Each route works with its own scope alone and with no other, and answers as documented."""

import pytest

from accounts.auth import tokens
from accounts.oauth import scopes
from tests.api.routes import mastodon, preferences
from tests.api.test_every_route import body_of, path_of
from tests.api.world import World
from tests.mastodon.apps import App

GROUPS = [*mastodon.BY_SCOPE.items(), *preferences.BY_SCOPE.items()]


@pytest.mark.parametrize(("scope", "rows"), GROUPS, ids=[scope for scope, _ in GROUPS])
def test_a_route_needs_its_scope_and_no_other(scope, rows, person):
    world = World()
    others = [each for each in scopes.KNOWN if scope and not scopes.cover([each], scope)]
    broad, narrow = (
        App(tokens.issue(int(world.user_id), scopes=held)) for held in (others, [scope or "push"])
    )

    def send(app, row):
        method, encoding = row.method.replace("ANY", "GET"), "multipart" if row.as_form else "json"
        return app.send(
            method, path_of(row, world), body_of(row, world, "owner"), encoding=encoding
        )

    for row in rows:
        if scope:
            refused = send(broad, row)
            assert (refused.status_code, scope in refused.text) == (403, True), row.call
        assert send(narrow, row).status_code == row.statuses[-1], row.call
