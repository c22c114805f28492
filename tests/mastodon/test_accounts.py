import pytest

from accounts import signup
from accounts.models import User
from blocklist import terms as blocklist
from tests.accounts.members import PASSWORD
from tests.mastodon.apps import App, ids
from tests.oauth import flow

FORM = {"username": "dee", "email": "dee@example.com", "password": PASSWORD, "agreement": "true"}
UPDATE = "accounts/update_credentials"


@pytest.fixture
def newcomer(servers):
    """An app with a token of its own."""
    return App(flow.App().as_itself(scope="read write").token)


def test_signing_up_gives_a_token_that_works(newcomer):
    dee = App(newcomer.post("accounts", FORM | {"locale": "en"}, encoding="form")["access_token"])
    assert dee.get("accounts/verify_credentials")["acct"] == "dee"
    dee.toot()
    dee.post("accounts", FORM | {"username": "eve"}, status=403)


def test_a_blocked_word_is_no_username(newcomer):
    blocklist.term("word", "dee").save()
    assert "username" in newcomer.post("accounts", FORM, status=422)["details"]
    assert not User.objects.exists()


def test_a_token_waits_for_approval_with_its_account(newcomer, settings):
    settings.SIGNUP = "approval"
    dee = App(newcomer.post("accounts", FORM)["access_token"])
    dee.toot(expect=403)
    signup.approve(User.objects.get().id)
    dee.toot()


def test_a_refused_sign_up_says_which_field_is_wrong(newcomer, ada, settings):
    for field, value, error in (
        ("username", "ADA", "ERR_TAKEN"),
        ("username", "no spaces", "ERR_INVALID"),
        ("email", None, "ERR_INVALID"),
        ("password", "short", "ERR_INVALID"),
        ("agreement", False, "ERR_INVALID"),
    ):
        refused = newcomer.post("accounts", FORM | {field: value}, status=422)
        assert refused["details"][field][0]["error"] == error
    settings.SIGNUP = "closed"
    newcomer.post("accounts", FORM, status=403)
    assert User.objects.count() == 1


def test_editing_a_profile_shows_at_once(ada, bob):
    bob.app.get(f"statuses/{(tweet := ada.tweet())}")
    form = {"display_name": "Ada L", "note": "<i> #maths", "bot": "false", "discoverable": "1"}
    form |= {"fields_attributes[0][name]": "", "source[privacy]": "public"}
    me = ada.app.patch(UPDATE, form, encoding="multipart")
    assert me["source"]["note"] == "<i> #maths"
    assert me["note"].startswith("<p>&lt;i&gt; <a ")
    assert bob.app.get(f"statuses/{tweet}")["account"]["display_name"] == "Ada L"
    assert ada.app.patch(UPDATE, {"note": ""})["display_name"] == "Ada L"


def test_locking_sets_the_default_privacy(ada):
    locked = ada.app.patch(UPDATE, {"locked": True, "source": {"privacy": "private"}})
    assert (locked["locked"], locked["source"]["privacy"]) == (True, "private")
    assert ada.app.get("preferences")["posting:default:visibility"] == "private"
    opened = ada.app.patch(UPDATE, {"locked": False, "source": {"privacy": "private"}})
    assert (opened["locked"], opened["source"]["privacy"]) == (False, "private")


@pytest.mark.parametrize(
    "change",
    [
        {"hide_collections": True},
        {"source": {"privacy": "local"}},
        {"source": {"quote_policy": "friends"}},
        {"attribution_domains": ["example.com"]},
        {"fields_attributes": "Site"},
        {"note": "x" * 161},
    ],
)
def test_an_edit_that_cannot_be_honoured_changes_nothing(ada, change):
    refused = ada.app.patch(UPDATE, {"display_name": "New", **change}, status=422)
    assert refused["error"].startswith(next(iter(change)))
    assert ada.get("/v1/users/me")["display_name"] == "ada"


def ties(who, other):
    (found,) = who.app.get("accounts/relationships", **{"id[]": [other.id, other.id, "1"]})
    return {name for name, value in found.items() if value is True}


def test_relationships_are_told_from_both_sides(ada, bob):
    bob.edit(protected=True)
    ada.app.post(f"accounts/{bob.id}/follow", {"reblogs": True, "notify": False})
    assert (ties(ada, bob), ties(bob, ada)) == ({"requested", "showing_reblogs"}, {"requested_by"})
    assert bob.app.ids("follow_requests") == [ada.id]
    assert bob.app.get("accounts/verify_credentials")["source"]["follow_requests_count"] == 1
    assert bob.app.post(f"follow_requests/{ada.id}/authorize")["followed_by"] is True
    assert ties(ada, bob) == {"following", "showing_reblogs"}
    bob.app.post(f"accounts/{ada.id}/remove_from_followers")
    assert ties(ada, bob) == set()
    ada.app.post(f"accounts/{bob.id}/block")
    ada.app.post(f"accounts/{bob.id}/mute", {"notifications": True, "duration": 0})
    assert ties(ada, bob) == {"blocking", "muting", "muting_notifications"}
    assert ties(bob, ada) == {"blocked_by"}
    assert ada.app.ids("mutes") == ada.app.ids("blocks") == [bob.id]
    ada.app.post(f"accounts/{bob.id}/unblock"), ada.app.post(f"accounts/{bob.id}/unmute")
    assert ties(ada, bob) == set()


def test_a_locked_account_shows_its_profile_and_empty_lists(ada, bob, cy):
    cy.follow(bob), bob.follow(cy), ada.follow(cy), bob.tweet()

    def seen():
        (familiar,) = ada.app.get("accounts/familiar_followers", id=bob.id)
        names = ("statuses", "followers", "following")
        return [ids(familiar["accounts"]), *(ada.app.ids(f"accounts/{bob.id}/{n}") for n in names)]

    assert [len(each) for each in seen()] == [1, 1, 1, 1]
    bob.edit(protected=True)
    assert seen() == [[], [], [], []]
    assert ada.app.get(f"accounts/{bob.id}")["locked"] is True
