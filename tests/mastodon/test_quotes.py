import pytest
from django.conf import settings

from tests.api.routes.polls_and_scheduling import LATER
from tests.jobs import drain
from tests.transfer import archives
from tweets.store import counters


def test_a_quote_is_native_and_tells_why_it_cannot_be_shown(ada, bob, cy):
    first = bob.tweet("wise")
    second = ada.app.toot("so true", quoted_status_id=first)
    assert (second["quote"]["state"], second["quote"]["quoted_status"]["id"]) == ("accepted", first)
    assert bob.app.get(f"statuses/{first}")["quotes_count"] == 1
    assert cy.app.ids(f"statuses/{first}/quotes") == [second["id"]]
    third = cy.app.toot("indeed", quoted_status_id=second["id"])
    shallow = third["quote"]["quoted_status"]["quote"]
    assert shallow == {"state": "accepted", "quoted_status_id": first}
    drain()
    assert [(n["type"], n["status"]["id"]) for n in bob.app.get("notifications")] == [
        ("quote", second["id"])
    ]

    def quote(reader):
        (status,) = reader.app.get(f"accounts/{ada.id}/statuses")
        return status["quote"]["state"], status["quote"]["quoted_status"] is not None

    cy.mute(bob)
    assert (quote(bob), quote(cy)) == (("accepted", True), ("muted_account", True))
    bob.block(cy)
    assert quote(cy) == ("unauthorized", False)
    bob.delete(f"/v1/tweets/{first}")
    assert quote(ada) == ("deleted", False)


@pytest.mark.parametrize(
    ("visibility", "automatic", "verdict"),
    [("unlisted", ["public"], "automatic"), ("private", [], "denied"), ("direct", [], "denied")],
)
def test_quote_approval_says_who_may_quote(ada, bob, visibility, automatic, verdict):
    tweet = ada.app.toot("@bob", visibility=visibility)["id"]
    approval = bob.app.get(f"statuses/{tweet}")["quote_approval"]
    assert approval == {"automatic": automatic, "manual": [], "current_user": verdict}


def test_a_reader_without_an_account_cannot_quote(ada, bob, anyone):
    ada.tweet()
    for reader, verdict in [(bob.app, "automatic"), (anyone, "denied")]:
        assert reader.get("timelines/public")[0]["quote_approval"]["current_user"] == verdict


@pytest.mark.parametrize(
    ("policy", "automatic", "quoters"),
    [("public", ["public"], 3), ("followers", ["followers"], 2), ("nobody", [], 1)],
)
def test_a_policy_says_who_may_quote(ada, bob, cy, policy, automatic, quoters):
    bob.follow(ada)
    status = ada.app.toot(quote_approval_policy=policy)
    assert bob.get(f"/v1/tweets/{status['id']}")["quote_policy"] == policy
    for place, reader in enumerate((ada, bob, cy)):
        may = place < quoters
        approval = reader.app.get(f"statuses?id[]={status['id']}")[0]["quote_approval"]
        assert approval["automatic"] == automatic
        assert approval["current_user"] == ("automatic" if may else "denied")
        reader.app.toot(quoted_status_id=status["id"], expect=200 if may else 403)
        reader.post(
            "/v1/tweets", {"text": "so", "quote_of": status["id"]}, status=201 if may else 403
        )
        assert bool(reader.app.toot(f"see {status['url']}")["quote"]) == may
        reader.post(f"/v1/tweets/{status['id']}/retweet")


def test_whether_a_follower_may_quote_is_never_stale(ada, bob):
    ada.tweet(quote_policy="followers")

    def verdict():
        return bob.app.get("timelines/public")[0]["quote_approval"]["current_user"]

    assert verdict() == "denied"
    bob.follow(ada)
    assert verdict() == "automatic"


def test_a_policy_changes_without_an_edit_and_leaves_earlier_quotes(ada, bob):
    tweet = ada.tweet("hello")
    quote = bob.tweet(quote_of=tweet)
    ada.app.put(f"statuses/{tweet}/interaction_policy", {"quote_approval_policy": "nobody"})
    assert "lets nobody quote" in bob.app.toot(quoted_status_id=tweet, expect=403)["error"]
    assert bob.app.get(f"statuses/{quote}")["quote"]["state"] == "accepted"
    changed = ada.patch(f"/v1/tweets/{tweet}", {"quote_policy": "followers"})
    assert (changed["quote_policy"], changed["edited_at"]) == ("followers", None)
    edited = ada.app.put(f"statuses/{tweet}", {"status": "hello again"})
    assert edited["quote_approval"]["automatic"] == ["followers"]
    assert "quote_approval" in ada.app.toot(quote_approval_policy="friends", expect=422)["error"]
    ada.post("/v1/tweets", {"text": "hi", "quote_policy": "friends"}, status=400)


def test_a_policy_survives_scheduling_and_an_export(ada, bob):
    ada.tweet(quote_policy="nobody")
    later = {"text": "soon", "quote_policy": "followers", **LATER}
    ada.post("/v1/scheduled-tweets", later)
    archives.bring(bob, archives.take(ada))
    assert [each["quote_policy"] for each in archives.timeline(bob)] == ["nobody"]
    assert [each["quote_policy"] for each in bob.all("/v1/scheduled-tweets")] == ["followers"]


@pytest.mark.parametrize("visibility", ["public", "followers"])
def test_a_revoked_quote_is_no_longer_shown_listed_or_counted(ada, bob, cy, visibility):
    cy.follow(bob), ada.follow(bob)
    tweet = ada.tweet("zebra")
    quote, kept = bob.tweet(quote_of=tweet, visibility=visibility), cy.tweet(quote_of=tweet)
    drain()
    assert "zebra" in str(cy.app.get(f"statuses/{quote}"))
    cy.app.post(f"statuses/{tweet}/quotes/{quote}/revoke", status=403)
    ada.app.post(f"statuses/{tweet}/quotes/{bob.tweet()}/revoke", status=404)
    for _ in range(2):
        revoked = ada.app.post(f"statuses/{tweet}/quotes/{quote}/revoke")
        assert revoked["quote"] == {"state": "revoked", "quoted_status": None}
    assert "zebra" not in str([cy.app.get(f"statuses/{quote}"), cy.get(f"/v1/tweets/{quote}")])
    assert cy.ids(f"/v1/tweets/{tweet}/quotes") == [kept]
    assert cy.get(f"/v1/tweets/{tweet}")["quote_count"] == 1
    bob.delete(f"/v1/tweets/{quote}")
    assert cy.get(f"/v1/tweets/{tweet}")["quote_count"] == 1
    assert counters.recount([int(tweet)]) == 0


def test_a_block_does_not_shield_a_quote_from_being_revoked(ada, bob, cy):
    tweet = ada.tweet()
    quote = bob.tweet("a secret", quote_of=tweet)
    outer = cy.tweet(quote_of=quote)
    bob.block(ada)
    assert ada.app.post(f"statuses/{tweet}/quotes/{quote}/revoke")["content"] == ""
    ada.delete(f"/v1/tweets/{tweet}/quotes/{quote}")
    assert cy.get(f"/v1/tweets/{outer}")["quote_of"]["quote_of"]["unavailable"]


@pytest.mark.parametrize(
    ("text", "is_quote"),
    [
        ("see {url}", True),
        ("{uri}\n", True),
        ("{url}?ref=app", True),
        ("{url} is it", False),
        ("see x{uri}", False),
        ("see {base}/t/zzzz", False),
        ("see {base}/@ada/99999999999999999999", False),
        ("see {private}", False),
    ],
)
def test_a_trailing_link_makes_a_quote(ada, bob, text, is_quote):
    status, private = ada.app.toot(), ada.app.toot("@bob", visibility="private")["url"]
    text = text.format(**status, private=private, base=settings.BASE_URL)
    assert bool(bob.app.toot(text)["quote"]) == is_quote
    quoted = bob.post("/v1/tweets", {"text": text})["quote_of"]
    assert (quoted and quoted["id"]) == (status["id"] if is_quote else None)
