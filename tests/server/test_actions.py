import pytest

from tests.moderation.desk import report, told
from tests.server.apps import AppServer


def test_a_take_down_is_a_moderator_s_in_every_way(app, ada, bob, mod):
    tweet_id = ada.tweet()
    report(bob, tweet_id=tweet_id)
    action = app.act("take_down", tweet_id=tweet_id)
    bob.get(f"/v1/tweets/{tweet_id}", status=404)
    assert (action["user_id"], told(ada)) == (ada.id, ["take_down"])
    assert "@ada" not in mod.read("reports/")
    assert f"The server garden Take down (tweet {tweet_id}) @ada" in mod.read("audit-log/")
    for page in ("actions/", f"actions/{action['id']}/", f"accounts/{ada.id}/"):
        assert "the server garden" in mod.read(page)
    appeal = ada.post("/v1/appeals", {"action_id": action["id"], "text": "Why?"})
    assert "Why?" in mod.read("appeals/")
    mod.act(f"appeals/{appeal['id']}/", "grant")
    bob.get(f"/v1/tweets/{tweet_id}")


def test_a_server_undoes_only_its_own_actions(app, ada, bob, mod):
    action = app.act("suspend", user_id=ada.id, duration=3600)
    assert action["until"] == ada.get("/v1/users/me/account")["suspended_until"] is not None
    undo, why = f"/v1/server/actions/{action['id']}/undo", {"reason": "A mistake."}
    AppServer("other").post(undo, why, status=404)
    app.post(f"/v1/server/actions/{mod.on_account(bob, 'warn')}/undo", why, status=404)
    assert app.post(undo, why)["undone"]
    app.post(undo, why, status=409)
    ada.tweet()


def test_a_private_message_can_be_acted_on_only_once_it_is_reported(app, ada, bob):
    tweet_id = ada.tweet("@bob psst", visibility="mentioned")
    app.act("take_down", tweet_id=tweet_id, status=404)
    report(bob, tweet_id=tweet_id)
    app.act("take_down", tweet_id=tweet_id)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"kind": "ban"}, 400, "kind: This must be one of"),
        ({"reason": " "}, 400, "reason"),
        ({"user_id": None}, 400, "user_id or the tweet_id"),
        ({"user_id": "1"}, 404, "no such account"),
        ({"tweet_id": "1"}, 404, "no such tweet"),
        ({"kind": "take_down"}, 400, "tweet_id"),
        ({"duration": 60}, 400, "Only a suspension"),
        ({"kind": "dismiss"}, 409, "No report is open"),
    ],
)
def test_a_bad_action_is_told_the_cause(app, ada, fields, status, cause):
    body = {"kind": "warn", "reason": "Be kind.", "user_id": ada.id, **fields}
    assert cause in app.post("/v1/server/actions", body, status=status)["detail"]
