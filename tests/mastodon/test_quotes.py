import pytest
from django.conf import settings

from tests.jobs import drain
from tweets.models import Tweet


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


def test_a_limit_on_quotes_is_refused_unless_it_holds_anyway(ada, bob):
    for policy in ("followers", "nobody", "friends"):
        assert "quote_approval" in ada.app.toot(quote_approval_policy=policy, expect=422)["error"]
        ada.app.patch("accounts/update_credentials", {"source[quote_policy]": policy}, status=422)
    assert not Tweet.objects.exists()
    ada.app.toot(visibility="private", quote_approval_policy="nobody")
    tweet = ada.app.toot(quote_approval_policy="public")["id"]
    path = f"statuses/{tweet}/interaction_policy"
    ada.app.put(path, {"quote_approval_policy": "public"})
    ada.app.put(path, {"quote_approval_policy": "nobody"}, status=422)
    quote = bob.tweet(quote_of=tweet)
    refusal = ada.app.post(f"statuses/{tweet}/quotes/{quote}/revoke", status=422)
    assert "cannot revoke" in refusal["error"]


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
