import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import MAX_BIO
from attachments.models import Attachment
from tests.media import samples
from tests.media.calls import upload


def photo():
    return SimpleUploadedFile("me.jpg", samples.photo())


def me(dee):
    return dee.get("/v1/users/me")


def test_all_that_is_typed_is_saved(dee, send):
    bio = "\r\n".join(["🦩" * 9] * (MAX_BIO // 10))
    typed = {"display_name": "<Dee>", "bio": bio, "name_2": "Site", "value_2": "example.org"}
    choices = {"default_audience": "followers", "default_language": "PT_br", "protected": "on"}
    page = send("profile", "Save", **typed, **choices, discoverable=[])
    assert ("is saved" in page.text, "<Dee>" in page.text) == (True, False)
    saved, account = me(dee), dee.get("/v1/users/me/account")
    assert (saved["display_name"], saved["bio"]) == ("<Dee>", bio.replace("\r", ""))
    assert saved["fields"] == [{"name": "Site", "value": "example.org"}]
    assert (saved["protected"], dee.get("/api/v1/accounts/verify_credentials")["discoverable"]) == (
        True,
        False,
    )
    assert (account["default_visibility"], account["default_language"]) == ("followers", "pt-BR")


def test_an_old_tab_undoes_nothing_that_was_changed_elsewhere(dee, browser):
    dee.edit(bio="One\nTwo")
    page = browser.open("/settings/profile")
    dee.edit(protected=True, bio="Newer", fields=[{"name": "a", "value": "b"}])
    refused = browser.press(page, "Save", default_language="?", status=400)
    browser.press(refused, "Save", default_language="", display_name="Dee D.")
    saved = me(dee)
    assert (saved["protected"], saved["bio"], len(saved["fields"])) == (True, "Newer", 1)
    assert saved["display_name"] == "Dee D."


@pytest.mark.parametrize(
    ("wrong", "right", "reason"),
    [
        ({"bio": "x" * 161}, {"bio": "x"}, "at most 160"),
        ({"value_1": "v"}, {"name_1": "n"}, "needs a name"),
        ({"header": SimpleUploadedFile("a.png", b"words")}, {}, "By its content"),
    ],
)
def test_a_refusal_keeps_the_words_and_the_picture(
    dee, browser, send, stored, wrong, right, reason
):
    before = me(dee)
    page = send("profile", "Save", avatar=photo(), display_name="Kept", status=400, **wrong)
    assert (reason in page.text, me(dee)) == (True, before)
    assert Attachment.objects.get().preview in page.text
    browser.press(page, "Save", **right)
    assert me(dee)["display_name"] == "Kept"
    assert Attachment.objects.get().preview in me(dee)["avatar_url"]


def test_a_picture_is_removed_and_anothers_upload_is_refused(dee, ada, browser, send, stored):
    default = me(dee)["avatar_url"]
    send("profile", "Save", avatar=photo())
    send("profile", "Save", remove_avatar="on")
    assert me(dee)["avatar_url"] == default
    page = send("profile", "Save", avatar_id=upload(ada)["id"], status=400)
    browser.press(page, "Save")
    assert me(dee)["avatar_url"] == default


def test_a_new_username(dee, ada, send):
    assert "name is taken" in send("username", "Change", username="ADA", status=409).text
    assert "You are now @dede." in send("username", "Change", username=" @dede").text
    assert me(dee)["username"] == "dede"
