"""Profile fields, labels and pins, on both APIs and the public page."""

import pytest

from accounts import users
from blocklist import terms
from tests.api.routes.polls_and_scheduling import LATER
from tests.media import samples
from tests.transfer import archives

UPDATE = "accounts/update_credentials"
FIELDS = [{"name": "Site", "value": "example.com"}, {"name": "<b>", "value": "<i>"}]


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("json", {"fields_attributes": FIELDS}),
        ("json", {"fields_attributes": {"10": FIELDS[1], "9": FIELDS[0]}}),
        (
            "multipart",
            {f"fields_attributes[{i}][{k}]": v for i, f in enumerate(FIELDS) for k, v in f.items()},
        ),
        ("form", {f"fields_attributes[][{k}]": [f[k] for f in FIELDS] for k in FIELDS[0]}),
    ],
)
def test_fields_are_kept_linked_and_escaped(ada, encoding, body):
    me = ada.app.patch(UPDATE, body | {"bot": "true"}, encoding=encoding)
    assert 'href="http://example.com"' in me["fields"][0]["value"].replace("https:", "http:")
    assert (me["fields"][1]["value"], me["source"]["fields"][1]["value"]) == ("&lt;i&gt;", "<i>")
    mine = ada.edit(bio="Hello")
    assert (mine["fields"], mine["bot"]) == (FIELDS, True)
    page = ada.http.get("/@ada").text
    assert all(part in page for part in ("&lt;b&gt;", "&lt;i&gt;", "example.com", ">Bot<"))
    blank = {"fields_attributes": [{"name": "", "value": ""}]}
    assert ada.app.patch(UPDATE, blank)["fields"] == []


def test_bad_fields_are_refused(ada):
    terms.term("word", "zebra").save()
    one = FIELDS[0]
    for fields in (
        [one] * 5,
        [one | {"value": "x" * 256}],
        [one | {"name": ""}],
        [one | {"name": "a\nb"}],
        [one | {"value": "a zebra"}],
    ):
        assert "fields" in ada.patch("/v1/users/me", {"fields": fields}, status=400)["errors"]
        ada.app.patch(UPDATE, {"fields_attributes": fields}, status=422)


def test_an_undiscoverable_account_is_found_only_by_its_name_or_by_followers(person, bob, cy):
    hidden = person("adalovelace")
    cy.follow(hidden)
    assert hidden.app.patch(UPDATE, {"discoverable": False})["discoverable"] is False
    for reader, typed, found in ((bob, "adalov", 0), (bob, "adalovelace", 1), (cy, "adalov", 1)):
        assert len(reader.app.get("accounts/search", q=typed)) == found
    assert "noindex" in bob.http.get("/@adalovelace").text


def test_five_tweets_can_be_pinned(ada, bob):
    a, b, c, d, e, f = (ada.tweet() for _ in range(6))
    for tweet in (b, a, c, d, e, e):
        assert ada.app.post(f"statuses/{tweet}/pin")["pinned"] is True
    assert "At most 5" in ada.app.post(f"statuses/{f}/pin", status=422)["error"]
    assert bob.app.ids(f"accounts/{ada.id}/statuses", pinned="true") == [e, d, c, a, b]
    assert bob.app.ids(f"accounts/{ada.id}/statuses", pinned="true", max_id=b) == [a]
    assert bob.http.get("/@ada").text.count(">Pinned<") == 5
    assert ada.edit(pinned_tweet_id=f)["pinned_tweet_ids"] == [f, d, c, a, b]
    ada.delete(f"/v1/tweets/{f}"), ada.delete(f"/v1/tweets/{c}")
    assert ada.app.post(f"statuses/{a}/unpin")["pinned"] is False
    me = ada.get("/v1/users/me")
    assert (me["pinned_tweet_id"], me["pinned_tweet_ids"]) == (d, [d, b])
    users.update(int(ada.id), pinned_tweet_id=int(b))  # As release 1 pins.
    assert ada.get("/v1/users/me")["pinned_tweet_ids"] == [b]
    assert ada.edit(pinned_tweet_ids=[a, e])["pinned_tweet_id"] == a
    assert ada.edit(pinned_tweet_id=None)["pinned_tweet_ids"] == [e]
    bob.patch("/v1/users/me", {"pinned_tweet_ids": [a]}, status=400)


def test_a_profile_moves_with_an_export_and_goes_with_its_undoing(ada, bob):
    pins = [ada.tweet("one"), ada.tweet("two")]
    ada.edit(fields=FIELDS, bot=True, discoverable=False, pinned_tweet_ids=pins)
    job = archives.bring(bob, archives.take(ada))
    me = bob.get("/v1/users/me")
    assert (me["fields"], me["bot"], me["discoverable"]) == (FIELDS, True, False)
    assert [bob.get(f"/v1/tweets/{i}")["text"] for i in me["pinned_tweet_ids"]] == ["one", "two"]
    archives.undo(bob, job)
    me = bob.get("/v1/users/me")
    assert (me["fields"], me["bot"], me["pinned_tweet_ids"]) == ([], False, [])


def test_defaults_apply_to_what_does_not_say_and_survive_an_export(ada, bob):
    source = {"quote_policy": "followers", "sensitive": True}
    assert (
        ada.app.patch("accounts/update_credentials", {"source": source})["source"].items()
        >= source.items()
    )
    assert ada.app.get("preferences")["posting:default:quote_policy"] == "followers"

    def posted(**fields):
        status = ada.app.toot(media_ids=[ada.app.upload(samples.photo())["id"]], **fields)
        return status["sensitive"], status["quote_approval"]["automatic"]

    assert posted() == (True, ["followers"])
    assert posted(sensitive=False, quote_approval_policy="public") == (False, ["public"])
    assert not ada.app.toot()["sensitive"]
    assert ada.app.toot(**LATER)["params"]["quote_approval_policy"] == "followers"
    archives.bring(bob, archives.take(ada))
    account = bob.get("/v1/users/me/account")
    assert (account["default_quote_policy"], account["default_sensitive"]) == ("followers", True)


def test_the_privacy_form_of_the_ios_app_can_be_saved(ada):
    source = ada.app.get("accounts/verify_credentials")["source"]
    form = {
        "indexable": source.get("indexable") is True,
        "hide_collections": source.get("hide_collections") is not False,
        "locked": True,
    }
    assert ada.app.patch("accounts/update_credentials", form, encoding="multipart")["locked"]
