from tests.jobs import drain
from tests.moderation.conftest import mod

__all__ = ["mod"]


def relationship(dee, other):
    return dee.get(f"/v1/users/{other.id}/relationship")


def test_a_filter_is_made_changed_and_deleted(dee, ada, send):
    dee.follow(ada)
    kept, _ = ada.tweet("herons"), ada.tweet("The Big Match")
    drain()
    typed = {"title": "Sport", "keywords": "big match\r\n\r\n goal \r\ngoal", "action": "hide"}
    assert "big match" in send("filters/new", "Save", **typed, contexts=[], status=400).text
    assert (
        "at most 512" in send("filters/new", "Save", title="x", keywords="x" * 513, status=400).text
    )
    send("filters/new", "Save", **typed, lasts=3600)
    (made,) = dee.all("/v1/filters")
    assert [each["keyword"] for each in made["keywords"]] == ["big match", "goal"]
    assert dee.home() == [kept]
    send(f"filters/{made['id']}", "Save", keywords="goal")
    assert (len(dee.home()), dee.all("/v1/filters")[0]["expires_at"]) == (2, made["expires_at"])
    send(f"filters/{made['id']}", "Delete")
    assert dee.all("/v1/filters") == []


def test_editing_a_filter_keeps_what_an_app_set_for_each_keyword(dee, send):
    keywords = [{"keyword": "cat", "whole_word": True}, {"keyword": "dog", "whole_word": False}]
    made = dee.post("/v1/filters", {"title": "Pets", "keywords": keywords})
    send(f"filters/{made['id']}", "Save", title="Animals")
    assert dee.all("/v1/filters") == [made | {"title": "Animals"}]
    send(f"filters/{made['id']}", "Save", whole_words="on")
    assert all(each["whole_word"] for each in dee.all("/v1/filters")[0]["keywords"])


def test_follow_requests_are_answered(dee, ada, bob, send):
    dee.edit(protected=True), ada.follow(dee), bob.follow(dee)
    send("follow-requests", "Accept")
    assert "Nobody is waiting" in send("follow-requests", "Reject").text
    assert dee.ids(f"/v1/users/{dee.id}/followers") == [bob.id]


def test_blocks_and_mutes_are_added_by_name_and_ended(dee, ada, send):
    assert 'value="nobody"' in send("blocks", "Block", username="nobody", status=404).text
    send("blocks", "Block", username="dee", status=400)
    send("blocks", "Block", username="@ADA")
    assert "Until " in send("mutes", "Mute", username="ada", lasts=86400).text
    assert (relationship(dee, ada)["blocking"], relationship(dee, ada)["muting"]) == (True, True)
    assert "You block nobody" in send("blocks", "Unblock").text
    assert "You mute nobody" in send("mutes", "Unmute").text


def test_a_long_list_goes_on(dee, person, browser):
    for _ in range(21):
        dee.block(person())
    page = browser.open("/settings/blocks")
    cursor = page.context["next_cursor"]
    assert ("@person1<" in page.text, f"?cursor={cursor}" in page.text) == (False, True)
    assert "@person1<" in browser.open(f"/settings/blocks?cursor={cursor}").text


def test_a_member_reads_and_appeals_notices_without_a_password(dee, mod, browser):
    mod.on_account(dee, "warn")
    assert "appeal is pending" in browser.press(browser.open("/notices"), "Appeal", text="No.").text
