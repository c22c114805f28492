import json

import pytest
from django.db.models.functions import Now
from django.utils import timezone

from accounts import deletion
from accounts.models import User
from core.models import OlderRelease
from tests.api.routes.polls_and_scheduling import LATER
from tests.jobs import drain
from tests.moderation.desk import case_of, report
from tests.transfer import archives
from tweets.models import ScheduledTweet, Tweet, TweetVersion
from tweets.scheduling import publishing

ODD = {"z": [1e300, 2**70, None, {}], "a": "é\0<b>🙂", "": False}


def of(person, tweet_id):
    return person.get(f"/v1/tweets/{tweet_id}")["metadata"]


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize("value", [ODD, {}, None, {"k": "é" * 1020}, nested(10)])
def test_it_comes_back_as_it_was_sent(app, bob, value):
    ada = app.member("ada", metadata=value)
    bob.retweet(ada.tweet(metadata=value))
    (shared,) = bob.all("/v1/timeline/home")
    original = shared["retweet_of"]
    assert shared["metadata"] is None
    for shown in (original, original["author"]):
        assert json.dumps(shown["metadata"]) == json.dumps(value)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ("[]", "must be a JSON object"),
        ('""', "must be a JSON object"),
        (json.dumps({"k": "é" * 1020 + "x"}), "2,049 bytes"),
        (json.dumps(nested(11)), "10 levels"),
        ('{"a": 1e999}', "out of range"),
        ('{"\\ud83d": 1}', "Surrogate"),
    ],
    ids=lambda each: each[:20],
)
def test_bad_metadata_is_told_the_cause(ada, sent, cause):
    body = f'{{"text": "a", "metadata": {sent}}}'.encode()
    for method, path in (("post", "/v1/tweets"), ("patch", "/v1/users/me")):
        assert cause in ada.call(method, path, body, status=400)["errors"]["metadata"][0]


def test_an_edit_keeps_it_replaces_it_or_removes_it(ada):
    path = f"/v1/tweets/{(made := ada.tweet(metadata=ODD))}"
    ada.patch(path, {"text": "b"})
    ada.call("put", f"/api/v1/statuses/{made}", {"status": "c"})
    for value in ({"n": 1}, {"n": 1}, None):
        assert ada.patch(path, {"metadata": value})["metadata"] == value
    assert [v["metadata"] for v in ada.all(f"{path}/history")] == [None, {"n": 1}, ODD, ODD, ODD]
    ada.edit(metadata=ODD)
    assert ada.edit(bio="Sums.")["metadata"] == ODD
    assert ada.edit(metadata=None)["metadata"] is None


def test_it_is_part_of_an_idempotent_post(ada):
    key = {"headers": {"Idempotency-Key": "k"}}
    ada.post("/v1/tweets", {"text": "a", "metadata": {"n": 1}}, **key)
    ada.post("/v1/tweets", {"text": "a", "metadata": {"n": 2}}, status=409, **key)


def test_a_scheduled_tweet_is_published_with_it(ada):
    made = ada.post("/v1/scheduled-tweets", {"text": "a", "metadata": ODD, **LATER})
    assert ada.patch(f"/v1/scheduled-tweets/{made['id']}", {"text": "b"})["metadata"] == ODD
    ScheduledTweet.objects.update(scheduled_at=Now(), due_at=Now())
    publishing.queue_due()
    drain()
    assert of(ada, *ada.home()) == ODD


def test_it_survives_an_export_and_an_import_and_goes_with_the_undoing(ada, bob):
    ada.edit(metadata={"of": "profile"})
    ada.patch(f"/v1/tweets/{ada.tweet(metadata={})}", {"metadata": ODD})
    ada.post("/v1/scheduled-tweets", {"text": "a", "metadata": {"of": "later"}, **LATER})
    job = archives.bring(bob, archives.take(ada))
    (copy,) = archives.timeline(bob)
    assert [each["metadata"] for each in bob.all(f"/v1/tweets/{copy['id']}/history")] == [ODD, {}]
    assert copy["author"]["metadata"] == {"of": "profile"}
    assert bob.all("/v1/scheduled-tweets")[0]["metadata"] == {"of": "later"}
    archives.undo(bob, job)
    assert bob.get("/v1/users/me")["metadata"] is None
    assert Tweet.objects.get(id=copy["id"]).metadata == ""


def test_deleting_erases_it_and_moderators_keep_what_was_reported(ada, bob, mod):
    ada.edit(metadata={"of": "profile"})
    made = ada.tweet(metadata={"of": "<i>first"})
    ada.patch(f"/v1/tweets/{made}", {"metadata": {"of": "second"}})
    report(bob, tweet_id=made)
    assert '{"of":"profile"}' in mod.read(f"accounts/{ada.id}/")
    deletion.delete(int(ada.id))
    drain()
    assert (Tweet.objects.get().metadata, User.objects.get(id=ada.id).metadata) == ("", "")
    assert not TweetVersion.objects.exists()
    page = mod.read(f"reports/{case_of(made)}/")
    assert ('{"of":"<i>first"}' in page, '{"of":"second"}' in page) == (True, True)


def test_it_waits_for_a_release_that_would_not_erase_it(ada):
    OlderRelease.objects.create(number=1, seen_at=timezone.now())
    ada.post("/v1/tweets", {"text": "a", "metadata": {}}, status=503)
    ada.patch("/v1/users/me", {"metadata": {}}, status=503)
    ada.tweet(metadata=None)
