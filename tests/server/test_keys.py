from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.models import OlderRelease
from integrations.models import ServerKey
from tests.client import Client
from tests.server.apps import AppServer


def test_the_command_prints_a_key_whose_feed_is_whole_from_then_on(ada, root):
    ada.tweet("This process now knows that there is no feed.")
    call_command("server_key", "garden", stdout=(out := StringIO()))
    tweet_id = ada.tweet()
    (secret,) = out.getvalue().split()
    (event,) = Client(secret).get("/v1/server/events")["data"]
    assert event["data"]["tweet_id"] == tweet_id
    assert secret not in str(ServerKey.objects.values().get())
    assert f"The operator Make server key garden (…{secret[-4:]})" in root.read("audit-log/")


@pytest.mark.parametrize("name", [" ", "two\nlines", "x" * 51])
def test_a_bad_name_makes_no_key(servers, name):
    with pytest.raises(CommandError, match="one line of 1 to 50"):
        call_command("server_key", name)


def test_no_key_is_made_while_a_release_runs_that_records_no_events(servers):
    OlderRelease.objects.create(number=1, seen_at=timezone.now())
    with pytest.raises(CommandError, match="upgrade"):
        call_command("server_key", "garden")
    assert not ServerKey.objects.exists()


def test_a_key_and_a_token_each_say_where_they_belong(app, ada, stranger):
    assert "only for /v1/server" in app.get("/v1/users/me", status=401)["detail"]
    assert "twite server_key" in ada.get("/v1/server/events", status=403)["detail"]
    Client(app.token[:-1] + "é").get("/v1/server/events", status=401)
    stranger.get("/v1/server/events", access_token=app.token, status=401)
    assert app.send("get", "/v1/server/events")["X-RateLimit-Limit"] == "12000"


def test_revoking_ends_the_key_and_its_tokens_and_a_new_key_keeps_the_accounts(app, root):
    ada, second = app.member("ada"), AppServer("garden")
    ada.get("/v1/users/me")
    kept = Client(second.token_for("ada"))
    assert "Revoke: done." in root.bulk("server-keys", "revoke", [app.key.id], "It leaked.")
    app.get("/v1/server/events", status=401)
    ada.get("/v1/users/me", status=401)
    assert kept.get("/v1/users/me")["id"] == second.get("/v1/server/users/ada")["id"] == ada.id
    assert "revoked already" in root.bulk("server-keys", "revoke", [app.key.id])
    assert root.read("audit-log/").count("@olga Revoke server key garden") == 1


@pytest.mark.parametrize("screen", ["server-keys", "webhooks", "webhook-attempts"])
def test_a_moderator_who_is_no_superuser_is_kept_out(app, mod, screen):
    revoke = {"action": "revoke", "_selected_action": [app.key.id]}
    assert mod.http.get(f"/admin/{screen}/").status_code == 403
    assert mod.http.post(f"/admin/{screen}/", revoke).status_code == 403
    app.get("/v1/server/events")
