import pytest
from django.utils import timezone

from accounts import deletion
from attachments.models import Attachment
from core.cache import generation
from core.models import OlderRelease
from moderation.models import Evidence
from notifications import edits
from outbox.models import Job
from tests.client import Client
from tests.jobs import drain
from tests.mastodon.apps import App, ids
from tests.media.calls import fetch, upload
from tests.media.conftest import stored
from tests.moderation.desk import Desk, case_of, report
from tests.races.together import together
from tests.transfer import archives
from tweets.edits import versions
from tweets.models import PollVote, TweetVersion

__all__ = ["stored"]


def edit(author, tweet, status=200, **changes):
    return author.patch(f"/v1/tweets/{tweet}", changes, status=status)


def history(reader, tweet):
    return reader.all(f"/v1/tweets/{tweet}/history", limit=2)


def told(person):
    drain()
    return [(each["type"], each["tweet"]["id"]) for each in person.all("/v1/notifications")]


def test_an_edit_shows_at_once_and_keeps_the_versions_before(ada, bob, stranger):
    bob.follow(ada)
    posted = ada.post("/v1/tweets", {"text": "one", "content_warning": "w", "language": "en"})
    tweet = posted["id"]
    assert (posted["edited_at"], bob.home(), len(history(bob, tweet))) == (None, [tweet], 1)
    assert "Edited" not in stranger.http.get(posted["url"]).text
    edit(ada, tweet, text="two #tag")
    last = edit(ada, tweet, content_warning=None, sensitive=True)
    assert edit(ada, tweet, text="two #tag", sensitive=True) == last  # Nothing changes.
    (shown,) = bob.all("/v1/timeline/home")
    assert (shown["text"], shown["language"]) == ("two #tag", "en")
    assert (shown["created_at"], shown["edited_at"]) == (posted["created_at"], last["edited_at"])
    found = history(stranger, tweet)
    assert [(each["text"], each["content_warning"]) for each in found] == [
        ("two #tag", None),
        ("two #tag", "w"),
        ("one", "w"),
    ]
    assert (found[0]["created_at"], found[2]["created_at"]) == (
        last["edited_at"],
        posted["created_at"],
    )
    assert "Edited" in stranger.http.get(posted["url"]).text


def test_an_app_edits_a_status_and_its_media(ada, stored):
    app = App(ada.token)
    kept, dropped, added = (upload(ada)["id"] for _ in range(3))
    tweet = app.toot("one", spoiler_text="w", media_ids=[dropped, kept], language="en")["id"]
    body = {"status": "字" * 200, "media_ids": [kept, added]}
    body["media_attributes"] = [{"id": kept, "description": "A cat", "focus": "0.5,-1"}]
    status = app.put(f"statuses/{tweet}", body)
    assert (status["spoiler_text"], status["language"]) == ("", "en")
    assert ids(status["media_attachments"]) == [kept, added]
    assert status["media_attachments"][0]["meta"]["focus"] == {"x": 0.5, "y": -1}
    form = {"status": "3", "media_ids[]": [kept], "media_attributes[][id]": kept}
    status = app.put(
        f"statuses/{tweet}", form | {"media_attributes[][focus]": "0,0"}, encoding="form"
    )
    assert status["media_attachments"][0]["description"] == "A cat"
    first, _, last = App().get(f"statuses/{tweet}/history")
    assert (first["content"], last["created_at"]) == ("<p>one</p>", status["edited_at"])
    assert [(m["id"], m["description"]) for m in first["media_attachments"]] == [
        (dropped, None),
        (kept, None),
    ]
    assert fetch(first["media_attachments"][0]["url"]).status_code == 200
    assert app.get(f"statuses/{tweet}/source")["text"] == "3"
    app.put(f"statuses/{tweet}", {"status": "3", "visibility": "direct"}, status=422)


@pytest.mark.parametrize(
    "changes",
    [
        {"text": "x" * 281},
        {"text": " "},
        {"text": "a badword"},
        {"content_warning": "badword"},
        {"poll": {"options": ["badword", "b"], "expires_in": 300}},
        {"media_ids": ["1"]},
        {"visibility": "followers"},
        {"reply_to": "1"},
    ],
    ids=lambda changes: str(changes)[:30],
)
def test_a_refused_edit_changes_nothing(ada, changes):
    Desk.of_superuser("olga").submit("block-lists/add/", kind="word", terms="badword")
    tweet = ada.tweet("one")
    assert edit(ada, tweet, status=400, **changes)["errors"].keys() == changes.keys()
    assert [each["text"] for each in history(ada, tweet)] == ["one"]


def test_what_cannot_be_edited(ada, bob, monkeypatch):
    monkeypatch.setattr(versions, "MAX_EDITS", 1)
    tweet, removed = ada.tweet(), ada.tweet()
    edit(bob, tweet, status=403, text="mine")
    edit(bob, App(bob.token).post(f"statuses/{tweet}/reblog")["id"], status=400, text="mine")
    Desk.of_moderator("mona").on_tweet(removed, "take_down")
    edit(ada, removed, status=404, text="fine now")
    old = OlderRelease.objects.create(number=1, seen_at=timezone.now())
    edit(ada, tweet, status=503, text="two")
    old.delete()
    edit(ada, tweet, text="two")
    assert "at most 1 times" in edit(ada, tweet, status=400, text="three")["detail"]


def test_edits_at_once_lose_no_version(ada):
    tweet = ada.tweet("0")
    together([lambda n=n: edit(Client(ada.token), tweet, text=n) for n in "1234"])
    texts = [each["text"] for each in history(ada, tweet)]
    assert (sorted(texts), texts[-1]) == (list("01234"), "0")


def test_sharers_hear_of_each_edit_and_a_new_mention_once(ada, bob, cy, person, monkeypatch):
    monkeypatch.setattr(edits, "SHARES_A_JOB", 1)
    dee, late = person("dee"), person("late")
    tweet = ada.tweet("one")
    bob.retweet(tweet), ada.retweet(tweet)
    quote = cy.tweet(quote_of=tweet)
    edit(ada, tweet, text="two @dee")
    late.retweet(tweet)
    repeated = list(Job.objects.filter(event__type="TweetEdited"))
    assert (told(bob), told(cy)) == ([("edit", tweet)], [("quoted_edit", quote)])
    assert (told(dee), told(late)) == ([("mention", tweet)], [])
    assert "edit" not in dict(told(ada))
    assert [App(p.token).get("notifications")[0]["type"] for p in (bob, cy)] == [
        "update",
        "quoted_update",
    ]
    for reader in (bob, dee):
        reader.post("/v1/notifications/read", {})
    Job.objects.bulk_create(repeated)
    drain()
    assert bob.get("/v1/notifications")["unread_count"] == 0
    for text in ("three", "four @dee"):
        edit(ada, tweet, text=text)
    assert (told(bob), told(dee)) == ([("edit", tweet)], [("mention", tweet)])
    assert [p.get("/v1/notifications")["unread_count"] for p in (bob, dee)] == [1, 0]


def test_search_and_hashtags_follow_an_edit(ada, stored):
    tweet = ada.tweet("apples #red", media_ids=[upload(ada)["id"]])
    drain()
    edit(ada, tweet, text="pears #green", media_ids=[])
    drain()
    queries = ["apples", "#red", "has:media", "pears", "#green"]
    assert [q for q in queries if ada.ids("/v1/search", q=q)] == ["pears", "#green"]
    assert (ada.ids("/v1/timeline/tag/red"), ada.ids("/v1/timeline/tag/green")) == ([], [tweet])


def test_an_edit_moves_a_tweet_between_followed_hashtags(ada, bob, cy):
    bob.post("/v1/tags/red/follow"), cy.post("/v1/tags/green/follow")
    tweet = ada.tweet("#red")
    assert (bob.home(), cy.home()) == ([tweet], [])
    edit(ada, tweet, text="#green")
    for _ in ("warm", "rebuilt"):
        assert (bob.home(), cy.home()) == ([], [tweet])
        generation.retire()


def test_an_edit_can_narrow_an_audience_and_never_widens_it(ada, bob, cy, person):
    fan = person("fan")
    fan.follow(ada)
    direct = ada.tweet("@bob @cy hi", visibility="mentioned")
    private = ada.tweet("hi", visibility="followers")
    edit(ada, direct, status=400, text="@bob @cy @fan hi")
    edit(ada, private, status=400, text="@bob hi")
    edit(ada, private, text="@fan hi")
    bob.edit(username="robert")
    edit(ada, direct, text="@bob just you")
    assert len(history(bob, direct)) == 2
    cy.get(f"/v1/tweets/{direct}/history", status=404)
    assert (told(cy), cy.all("/v1/conversations")) == ([], [])


def test_evidence_stays_as_it_was_and_includes_what_was_edited_away(ada, bob, cy, stored):
    tweet = ada.tweet("an insult", media_ids=[upload(ada)["id"]])
    report(bob, tweet_id=tweet)
    edit(ada, tweet, text="a compliment", media_ids=[])
    report(cy, tweet_id=tweet)
    ada.delete(f"/v1/tweets/{tweet}")
    drain()
    first, second = Evidence.objects.order_by("id")
    assert (first.content, len(first.files)) == ({"text": "an insult", "content_warning": ""}, 1)
    assert (second.content["text"], len(second.files)) == ("a compliment", 1)
    assert Desk.of_moderator("mona").read(f"reports/{case_of(tweet)}/").count("an insult") >= 2


def test_a_poll_keeps_its_votes_until_its_options_change(ada, bob):
    poll = {"options": ["a", "b"], "expires_in": 3600}
    tweet, app = ada.tweet("which?", poll=poll), App(ada.token)
    voted = bob.post(f"/v1/tweets/{tweet}/vote", {"choices": [1]})["poll"]
    edit(ada, tweet, text="which one?")
    app.put(f"statuses/{tweet}", {"status": "which, then?", "poll": poll})
    assert bob.get(f"/v1/tweets/{tweet}")["poll"] == voted
    longer = edit(ada, tweet, poll=poll | {"expires_in": 7200})["poll"]
    assert (longer["voter_count"], longer["expires_at"] > voted["expires_at"]) == (1, True)
    assert app.put(f"statuses/{tweet}", {"status": "never mind"})["poll"] is None
    assert edit(ada, tweet, poll=poll)["poll"]["voter_count"] == 0
    bob.post(f"/v1/tweets/{tweet}/vote", {"choices": [0]})
    assert edit(ada, tweet, poll=poll | {"options": ["a", "c"]})["poll"]["voter_count"] == 0
    drain()
    assert not PollVote.objects.exists()
    options = [each["poll_options"] for each in history(bob, tweet)]
    assert options[:3] == [["a", "c"], ["a", "b"], None]


def edited_with_pictures(author):
    old, new = upload(author), upload(author)
    tweet = author.tweet("one", media_ids=[old["id"]])
    edit(author, tweet, text="two", media_ids=[new["id"]])
    return tweet, old["url"]


@pytest.mark.parametrize("what", ["tweet", "account"])
def test_deleting_erases_every_version_and_its_files(ada, stored, what):
    tweet, url = edited_with_pictures(ada)
    ada.delete(f"/v1/tweets/{tweet}") if what == "tweet" else deletion.delete(int(ada.id))
    assert fetch(url).status_code == 404
    drain()
    assert (TweetVersion.objects.count(), Attachment.objects.count(), stored()) == (0, 0, [])


def test_the_history_survives_an_export_and_goes_with_an_undo(ada, bob, stored):
    tweet, _ = edited_with_pictures(ada)
    job = archives.bring(bob, archives.take(ada))
    (copy,) = archives.timeline(bob)
    assert copy["edited_at"] == ada.get(f"/v1/tweets/{tweet}")["edited_at"]
    before, after = history(ada, tweet), history(bob, copy["id"])
    for was, now in zip(before, after, strict=True):
        assert (now["text"], now["created_at"]) == (was["text"], was["created_at"])
        assert fetch(now["media"][0]["url"]).status_code == 200
    assert after[0]["media"] != after[1]["media"]
    archives.undo(bob, job)
    assert (TweetVersion.objects.count(), Attachment.objects.count()) == (1, 2)
