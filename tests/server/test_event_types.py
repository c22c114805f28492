"""Every way in which each type of event comes about, and what makes none."""

from io import StringIO

from django.core.management import call_command
from django.db import connection
from django.db.models.functions import Now

from accounts import deletion
from accounts.models import User
from core.cache import generation
from eventfeed.models import Pending
from integrations.webhooks import dispatch
from tests.accounts.members import sign_up
from tests.api.routes.polls_and_scheduling import LATER
from tests.jobs import drain
from tests.moderation.desk import report
from tests.transfer import archives
from tweets.models import ScheduledTweet
from tweets.scheduling import publishing


def tweet(verb, author, tweet_id, **more):
    return f"tweet.{verb}", {"user_id": author.id, "tweet_id": tweet_id, **more}


def like(verb, person, tweet_id):
    return f"like.{verb}", {"user_id": person.id, "tweet_id": tweet_id}


def follow(verb, source, target):
    return f"follow.{verb}", {"user_id": source.id, "target_id": target.id}


def user(verb, user_id):
    return f"user.{verb}", {"user_id": str(user_id)}


def test_a_tweet_s_life_with_each_request_sent_twice(app, ada, bob):
    for _ in range(2):
        made = ada.post("/v1/tweets", {"text": "a"}, headers={"Idempotency-Key": "k"})["id"]
    path = f"/v1/tweets/{made}"
    for _ in range(2):
        ada.patch(path, {"text": "b"}), bob.like(made), bob.retweet(made), bob.bookmark(made)
    (shared,) = bob.ids(f"/v1/timeline/user/{bob.id}")
    for _ in range(2):
        bob.unlike(made), bob.unretweet(made), bob.unbookmark(made), ada.delete(path)
    drain()
    assert app.news() == [
        tweet("created", ada, made),
        tweet("edited", ada, made),
        like("created", bob, made),
        tweet("created", bob, shared, retweet_of_id=made),
        like("deleted", bob, made),
        tweet("deleted", bob, shared, retweet_of_id=made),
        tweet("deleted", ada, made),
    ]


def test_a_mastodon_app_s_writes(app, ada):
    made = ada.post("/api/v1/statuses", {"status": "a", "visibility": "direct"})["id"]
    ada.call("put", f"/api/v1/statuses/{made}", {"status": "b"})
    ada.delete(f"/api/v1/statuses/{made}")
    assert app.news() == [tweet(verb, ada, made) for verb in ("created", "edited", "deleted")]


def test_a_scheduled_tweet_is_created_when_it_is_published(app, ada):
    ada.post("/v1/scheduled-tweets", {"text": "later", **LATER})
    assert app.news() == []
    ScheduledTweet.objects.update(scheduled_at=Now(), due_at=Now())
    publishing.queue_due()
    drain()
    assert app.news() == [tweet("created", ada, *ada.home())]


def test_a_take_down_deletes_a_tweet_and_its_undoing_creates_it(app, ada, mod):
    made = ada.tweet()
    mod.undo(mod.on_tweet(made, "take_down"))
    app.act("take_down", tweet_id=made), app.act("take_down", tweet_id=made)
    ada.delete(f"/v1/tweets/{made}")
    assert app.news() == [tweet(verb, ada, made) for verb in ("created", "deleted") * 2]


def test_a_request_is_a_follow_once_accepted_and_a_block_ends_both_ways(app, person, bob, cy):
    ada = person("ada", protected=True)
    bob.follow(ada), cy.follow(ada), cy.unfollow(ada), bob.mute(cy)
    assert app.news() == []
    for _ in range(2):
        ada.post(f"/v1/follow-requests/{bob.id}/accept"), ada.follow(bob), ada.follow(cy)
    for _ in range(2):
        ada.block(bob), ada.unfollow(cy)
    assert app.news() == [
        *(follow("created", *pair) for pair in ((bob, ada), (ada, bob), (ada, cy))),
        *(follow("deleted", *pair) for pair in ((ada, bob), (bob, ada), (ada, cy))),
    ]


def test_an_account_is_created_when_it_becomes_public(app, settings, smtp, browser, mod):
    confirmed = sign_up("ada")["user"]["id"]
    assert app.news() == []
    browser.post(smtp.link())
    settings.CONFIRM_EMAIL = False
    at_once = sign_up("bob")["user"]["id"]
    settings.SIGNUP = "approval"
    approved, rejected = (sign_up(name)["user"]["id"] for name in ("cy", "dee"))
    mod.bulk("sign-ups", "approve", [approved]), mod.bulk("sign-ups", "reject", [rejected])
    mod.undo(mod.act(f"accounts/{approved}/", "suspend", lasts="1 day"))
    call_command(
        "createsuperuser", "--noinput", username="olga", email="o@example.org", verbosity=0
    )
    made = [confirmed, at_once, approved, User.objects.get(username="olga").id, app.member("e").id]
    assert app.news() == [user("created", each) for each in made]


def test_a_deleted_account_s_tweets_likes_and_follows_go_once_each(app, ada, bob):
    own, theirs = ada.tweet(), bob.tweet()
    ada.like(theirs), ada.follow(bob), bob.follow(ada)
    app.events()
    deletion.delete(int(ada.id))
    assert app.news() == [user("deleted", ada.id)]
    drain()
    User.objects.filter(id=ada.id).update(sweep_at=Now())
    deletion.sweep()
    drain()
    gone = [follow("deleted", ada, bob), follow("deleted", bob, ada)]
    gone += [tweet("deleted", ada, own), like("deleted", ada, theirs)]
    assert sorted(app.news(), key=str) == sorted(gone, key=str)


def test_an_import_and_its_undoing(app, ada, bob, cy):
    theirs = bob.tweet()
    ada.tweet(), ada.like(theirs), ada.follow(bob)
    export = archives.take(ada)
    app.events()
    archives.bring(cy, export, dry_run="true")
    assert app.news() == []
    job = archives.bring(cy, export)
    (copy,) = cy.ids(f"/v1/timeline/user/{cy.id}")
    archives.undo(cy, job)
    news = app.news()
    for verb, found in (("created", news[:3]), ("deleted", news[3:])):
        expected = [follow(verb, cy, bob), like(verb, cy, theirs), tweet(verb, cy, copy)]
        assert sorted(found, key=str) == expected


def test_a_follow_graph_from_a_file(app, ada, tmp_path):
    (tmp_path / "edges").write_text("follower,followee\nada,newcomer\n")
    for _ in range(2):
        call_command("import_graph", tmp_path / "edges", stdout=StringIO())
    new_id = str(User.objects.get(username="newcomer").id)
    followed = ("follow.created", {"user_id": ada.id, "target_id": new_id})
    assert app.news() == [user("created", new_id), followed]


def test_a_report_has_no_text(app, ada, bob):
    made = ada.tweet()
    app.events()
    for _ in range(2):
        ids = [
            report(bob, comment="Rude.", **on)["id"]
            for on in ({"tweet_id": made}, {"user_id": ada.id})
        ]
    parties = {"user_id": bob.id, "target_id": ada.id}
    assert app.news() == [
        ("report.created", {"report_id": ids[0], "tweet_id": made, **parties}),
        ("report.created", {"report_id": ids[1], **parties}),
    ]


def test_a_site_with_no_key_sends_no_statement_for_the_feed(ada, bob, monkeypatch):
    monkeypatch.setattr(generation, "TRUST_SECONDS", 60)  # Or a stalled test would forget.
    generation.stop_polling()
    generation.poll()
    statements = []

    def note(execute, statement, *rest):
        statements.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        bob.like(made := ada.tweet()), bob.follow(ada), ada.delete(f"/v1/tweets/{made}")
        dispatch.queue()
    assert len(statements) > 10
    assert [each for each in statements if "eventfeed" in each] == []


def test_a_process_that_has_not_looked_lately_stores_nothing_either(ada, monkeypatch):
    monkeypatch.setattr(generation, "known_switches", lambda: None)
    ada.tweet()
    assert not Pending.objects.exists()
