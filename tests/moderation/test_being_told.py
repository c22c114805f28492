"""Members and moderators learn what a decision is about, and what still holds after an undo."""

import pytest

from moderation.models import MAX_REASON, Action, Appeal
from tests.accounts.conftest import dee, smtp
from tests.jobs import drain
from tests.media.calls import upload
from tests.moderation.desk import case_of, report, words_of
from tests.moderation.test_notices_page import sign_in
from tests.oauth.flow import Browser

__all__ = ["dee", "smtp"]

SAID = "<b>Herons</b> & such"


def notices(person):
    return person.all("/v1/notices")


def page():
    return words_of(sign_in(Browser()))


def test_a_notice_shows_its_author_the_tweet_that_was_taken_down(mod, dee, smtp, stored):
    picture = upload(dee, alt_text="A weir")["id"]
    tweet = dee.tweet(SAID, content_warning="birds", media_ids=[picture])
    mod.on_tweet(tweet, "take_down")
    whole = f"[Content warning: birds]\n{SAID}\n[Image: A weir]"
    assert notices(dee)[0]["tweet_text"] == whole
    assert SAID in page()
    assert f"> {SAID}" in smtp.collect()[0].get_content()


def test_a_notice_shows_the_tweet_as_it_was_judged(mod, dee):
    tweet = dee.tweet(SAID)
    mod.on_tweet(tweet, "warn")
    dee.patch(f"/v1/tweets/{tweet}", {"text": "Kind words"})
    mod.on_tweet(tweet, "warn")
    for _ in range(2):
        assert [each["tweet_text"] for each in notices(dee)] == ["Kind words", SAID]
        dee.send("delete", f"/v1/tweets/{tweet}")


def test_a_reporter_reads_only_what_they_may_still_see(mod, dee, ada, smtp):
    tweet = ada.tweet(SAID)
    report(dee, tweet_id=tweet)
    dismissal = mod.act(f"reports/{case_of(tweet)}/", "dismiss")
    drain()
    assert notices(dee)[0]["tweet_text"] == SAID
    dee.post("/v1/appeals", {"action_id": dismissal, "text": "Look again."})
    ada.edit(protected=True)
    mod.on_account(ada, "limit")
    mod.undo(dismissal)
    assert (notices(dee)[0]["tweet_text"], notices(dee)[0]["still_in_force"]) == (None, [])
    mailed = "".join(each.get_content() for each in smtp.collect())
    assert ("dismissed" in mailed, "Herons" in mailed, "limited" in mailed) == (True, False, False)


def test_a_badge_offers_no_appeal(mod, dee, smtp):
    badge = mod.on_account(dee, "verify")
    assert not notices(dee)[0]["may_appeal"]
    assert "appeal once" not in page()
    dee.post("/v1/appeals", {"action_id": badge, "text": "No."}, status=409)
    mod.undo(mod.on_account(dee, "warn"))
    assert ["appeal" in each.get_content() for each in smtp.collect()] == [False, True, False]


def test_an_undo_says_that_another_action_still_holds(mod, dee, smtp):
    first, second = (mod.on_account(dee, "suspend", lasts="for good") for _ in range(2))
    dee.post("/v1/appeals", {"action_id": first, "text": "Not me."})
    said = mod.submit(f"appeals/{Appeal.objects.get().id}/", action="grant", reason="Fine.")
    assert "Still in force on @dee: Suspend for good." in said
    assert [each["still_in_force"] for each in notices(dee)] == [[], [second]]
    holds = "Another decision still holds: Your account was suspended for good."
    assert holds in page()
    assert holds in smtp.collect()[-1].get_content()
    assert "Still in force" not in mod.submit(f"actions/{second}/", action="undo", reason="Fine.")
    assert "still holds" not in page() + smtp.collect()[-1].get_content()


def test_an_undo_names_what_holds_on_its_own_tweet_and_no_other(mod, ada):
    tweet = ada.tweet()
    mod.on_tweet(ada.tweet(), "take_down")
    mod.on_tweet(tweet, "mark_sensitive")
    said = mod.bulk("actions", "undo", [mod.on_tweet(tweet, "take_down")])
    assert f"Still in force on @ada: Mark sensitive (tweet {tweet})." in said


def test_the_accounts_page_lifts_every_suspension_at_once(mod, dee, smtp):
    at = f"accounts/{dee.id}/"
    assert "Lift the" not in mod.read(at)
    mod.on_tweet(dee.tweet(), "suspend", lasts="7 days")
    mod.on_account(dee, "suspend", lasts="for good"), mod.on_account(dee, "limit")
    smtp.collect()
    assert "Lift the suspension" in mod.read(at)
    assert "Still in force on @dee: Limit." in mod.submit(at, action="lift_suspend", reason="Fine.")
    dee.get("/v1/timeline/home")
    for message in smtp.collect():
        assert "still holds: Your account was limited.\n" in message.get_content().replace("\r", "")
    assert "None holds" in mod.submit(at, action="lift_suspend", reason="Fine.")
    mod.submit(at, action="lift_limit", reason="Fine.")
    assert not dee.get("/v1/users/me/account")["limited"]


@pytest.mark.parametrize("screen", ["tweets", "reports", "accounts", "actions", "appeals"])
def test_a_bulk_confirmation_shows_what_each_row_says(mod, ada, bob, screen):
    text = SAID + "!" * 130
    ada.edit(bio=text)
    tweet = ada.tweet(text)
    warning = mod.on_account(ada, "warn", reason=text)
    appeal = ada.post("/v1/appeals", {"action_id": warning, "text": text})["id"]
    report(bob, tweet_id=tweet)
    action, row = {
        "tweets": ("warn", tweet),
        "reports": ("warn", case_of(tweet)),
        "accounts": ("warn", ada.id),
        "actions": ("undo", warning),
        "appeals": ("deny", appeal),
    }[screen]
    assert text in mod.bulk(screen, action, [row], index=0)


def test_a_line_break_in_a_reason_counts_once(mod, ada):
    lines = ["x" * 9] * (MAX_REASON // 10)
    mod.on_account(ada, "warn", reason="\r\n".join(lines))
    assert Action.objects.get().reason == "\n".join(lines)
