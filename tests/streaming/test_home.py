"""A stream shows what the timeline would."""

from datetime import timedelta
from time import monotonic
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.utils import timezone

from accounts import standing
from accounts.auth import tokens
from accounts.models import Delivery, Token, User
from core import sql
from core.errors import Code
from streaming import audience, batch, changes, deferrals, guard
from tests import outages
from tests.client import Client
from tests.jobs import drain
from timelines import feed
from tweets.store import rows


def new(*tweet_ids):
    return [("tweet", each) for each in tweet_ids]


def edit(author, tweet_id, text="changed"):
    author.patch(f"/v1/tweets/{tweet_id}", {"text": text})


def test_four_kinds_of_event_each_as_its_route_gives_it(streams, ada, bob):
    ada.follow(bob)
    own = ada.tweet()
    stream = streams.open(ada)
    tweet = bob.tweet("first")
    (posted,) = stream.events()  # No worker has run.
    assert (posted.name, posted.data) == ("tweet", ada.get(f"/v1/tweets/{tweet}"))
    edit(bob, tweet)
    (edited,) = stream.events()
    assert (edited.name, edited.data) == ("edit", ada.get(f"/v1/tweets/{tweet}"))
    bob.like(own)
    drain()
    (liked,) = stream.events()
    assert (liked.name, [liked.data]) == ("notification", ada.all("/v1/notifications"))
    bob.delete(f"/v1/tweets/{tweet}")
    (deleted,) = stream.events()
    assert (deleted.name, deleted.data) == ("delete", {"id": tweet})
    assert len({posted.id, edited.id, liked.id, deleted.id}) == 4


@pytest.mark.parametrize("how", ["live", "resumed", "without Redis"])
def test_the_tweets_are_those_of_home(how, streams, person, ada, bob, cy):
    star, muted, blocked, listed, locked = (person() for _ in range(5))
    for account in (bob, star, muted, listed):
        ada.follow(account)
    User.objects.filter(id=star.id).update(delivery=Delivery.CELEBRITY)
    ada.unfollow(star)
    ada.follow(star)
    locked.edit(protected=True)
    ada.mute(muted)
    blocked.block(ada)
    ada.post("/v1/tags/Tea/follow")
    apart = ada.post("/v1/lists", {"title": "Apart", "exclusive": True}, status=201)["id"]
    ada.post(f"/v1/lists/{apart}/members/{listed.id}")
    hide = {"title": "No", "context": ["home"], "filter_action": "hide"}
    ada.app.post("/api/v2/filters", hide | {"keywords_attributes": [{"keyword": "spoiler"}]})
    stream = streams.open(ada)
    last_id = stream.close() if how == "resumed" else None

    wanted = [ada.tweet(), bob.tweet(), star.tweet(), cy.tweet("#TEA time")]
    wanted += [bob.tweet(visibility=each) for each in ("unlisted", "followers")]
    wanted += [bob.tweet(reply_to=each) for each in wanted[:3]]
    strangers = cy.tweet()
    bob.retweet(strangers)
    star.retweet(strangers)
    star.retweet(wanted[1])
    bob.tweet(reply_to=strangers)
    bob.tweet("a spoiler")
    bob.tweet(f"@{cy.name} psst", visibility="mentioned")
    ada.tweet(f"@{bob.name} psst", visibility="mentioned")
    cy.tweet("#tea", visibility="unlisted")
    listed.tweet()
    locked.tweet("#tea")
    for unwanted in (muted.tweet("#tea"), blocked.tweet("#tea")):
        bob.retweet(unwanted)
    drain()
    home = ada.home()[::-1]
    assert home[:-1] == wanted

    if how == "without Redis":
        with outages.refusing_writes():
            heard = stream.heard()
    else:
        heard = (streams.open(ada, last_id=last_id) if last_id else stream).heard()
    assert [each for each in heard if each[0] != "notification"] == new(*home)


def test_a_retweet_comes_again_once_enough_lies_between(streams, ada, bob, cy, monkeypatch):
    monkeypatch.setattr(feed, "REPEAT_SPAN", 2)
    ada.follow(bob)
    ada.follow(cy)
    original = bob.tweet()
    bob.tweet(), bob.tweet()
    stream = streams.open(ada)
    cy.retweet(original)
    bob.retweet(original)
    (event,) = stream.events()
    assert (event.data["author"]["id"], event.data["retweet_of"]["id"]) == (cy.id, original)


def test_a_retweet_that_cannot_be_checked_in_time_is_sent(streams, ada, bob, monkeypatch):
    monkeypatch.setattr(deferrals, "LONGEST_SECONDS", 0)
    ada.follow(bob)
    original = bob.tweet()
    stream = streams.open(ada)
    bob.retweet(original)
    assert [event.data["retweet_of"]["id"] for event in stream.events()] == [original]


def test_followers_are_found_among_more_than_are_connected(streams, person, bob, monkeypatch):
    monkeypatch.setattr(audience, "_LEAST_FETCHED", 0)
    fans = [person() for _ in range(5)]
    for fan in fans:
        fan.follow(bob)
    first, last, outsider = (streams.open(each) for each in (fans[0], fans[-1], person()))
    tweet = bob.tweet()
    assert (first.heard(), last.heard(), outsider.heard()) == (new(tweet), new(tweet), [])


def test_follows_blocks_and_mutes_hold_from_the_next_tweet(streams, ada, bob):
    stream = streams.open(ada)
    steps = [
        (lambda: ada.follow(bob), True),
        (lambda: ada.mute(bob), False),
        (lambda: ada.unmute(bob), True),
        (lambda: bob.block(ada), False),
    ]
    for change, is_shown in steps:
        change()
        tweet = bob.tweet()
        assert stream.heard() == (new(tweet) if is_shown else [])


def test_a_tweet_is_judged_when_it_is_sent(streams, ada, bob, cy):
    ada.follow(bob)
    ada.follow(cy)
    stream = streams.open(ada)
    bob.tweet(), cy.tweet()
    bob.block(ada)
    standing.suspend(int(cy.id))
    assert stream.heard() == []


@pytest.mark.parametrize("way", ["hashtag", "retweet", "quote", "widely shared", "mention"])
def test_edits_and_deletes_reach_whoever_has_a_strangers_tweet(
    way, streams, person, ada, bob, cy, monkeypatch
):
    ada.follow(bob)
    ada.post("/v1/tags/tea/follow")
    tweet = cy.tweet({"hashtag": "#tea", "mention": "@ada hello"}.get(way, "hello"))
    retweets = []
    if way == "quote":
        bob.tweet(quote_of=tweet)
    elif way == "widely shared":
        monkeypatch.setattr(batch, "WIDELY_SHARED", 1)
        bob.retweet(tweet)
    elif way == "retweet":
        bob.retweet(tweet)
        retweets = bob.home()
    drain()
    outsider = person()
    if way == "widely shared":
        cy.block(outsider)
    stream, other = streams.open(ada), streams.open(outsider)
    edit(cy, tweet, {"hashtag": "more #tea", "mention": "@ada goodbye"}.get(way, "goodbye"))
    assert stream.heard() == [("edit", tweet)]
    cy.delete(f"/v1/tweets/{tweet}")
    drain()
    assert stream.heard() == [("delete", each) for each in (tweet, *retweets)]
    assert other.heard() == []


def test_nobody_hears_of_changes_to_a_tweet_that_they_may_not_see(streams, ada, bob, cy):
    ada.follow(bob)
    tweet = bob.tweet("@cy psst", visibility="mentioned")
    drain()
    follower, addressee = streams.open(ada), streams.open(cy)
    edit(bob, tweet, "@cy hush")
    assert (follower.heard(), addressee.heard()) == ([], [("edit", tweet)])
    bob.delete(f"/v1/tweets/{tweet}")
    assert (follower.heard(), addressee.heard()) == ([], [("delete", tweet)])


def test_a_take_down_is_a_delete_and_its_undoing_an_edit(streams, ada, bob):
    ada.follow(bob)
    tweet, stream = bob.tweet(), streams.open(ada)
    for taken_down, name in [(True, "delete"), (False, "edit")]:
        with rows.locked(int(bob.id)) as own:
            own.set_taken_down(int(tweet), taken_down)
        assert stream.heard() == [(name, tweet)]


def test_a_revoked_quote_is_an_edit(streams, ada, bob, cy):
    ada.follow(bob)
    quote = bob.tweet(quote_of=(tweet := cy.tweet()))
    stream = streams.open(ada)
    cy.delete(f"/v1/tweets/{tweet}/quotes/{quote}")
    (event,) = stream.events()
    assert (event.name, event.data) == ("edit", ada.get(f"/v1/tweets/{quote}"))
    cy.delete(f"/v1/tweets/{tweet}/quotes/{quote}")
    assert stream.heard() == []


def test_a_replay_that_times_out_ends_only_its_own_stream(streams, ada, bob, monkeypatch):
    resuming = [(each, streams.open(each).close()) for each in (ada, bob)]
    tweet, page_for = bob.tweet(), changes.page_for

    def slow_for_ada(viewer, *more):
        if viewer.id == int(ada.id):
            with transaction.atomic():
                sql.execute("SET LOCAL statement_timeout = 1")
                sql.execute("SELECT pg_sleep(1)")
        return page_for(viewer, *more)

    monkeypatch.setattr(changes, "page_for", slow_for_ada)
    slow, other = (streams.open(each, last_id=last_id) for each, last_id in resuming)
    assert (slow.ending, other.heard()) == (Code.UNAVAILABLE, new(tweet))


def test_notifications_need_their_scope_and_obey_mutes(streams, ada, bob, cy):
    tweet = ada.tweet()
    narrow = streams.open(Client(tokens.issue(int(ada.id), scopes=["read:statuses"])))
    whole = streams.open(ada)
    bob.like(tweet), cy.like(tweet)
    drain()
    ada.mute(cy)
    assert [event.data["actor"]["id"] for event in whole.events()] == [bob.id]
    assert narrow.heard() == []


@pytest.mark.parametrize("log", ["kept", "flushed", "down"])
def test_a_revoked_token_and_a_suspension_end_an_idle_stream(log, streams, ada, bob, monkeypatch):
    monkeypatch.setattr(guard, "SWEEP_SECONDS", 0)
    spare = Client(tokens.issue(int(ada.id)))
    kept, revoked, suspended = streams.open(ada), streams.open(spare), streams.open(bob)

    def hide():
        spare.delete("/v1/tokens/current")
        standing.suspend(int(bob.id))
        if log == "flushed":
            outages.cache_server().flushdb()
        streams.catch_up()

    if log == "down":
        with outages.refusing_writes():
            hide()
    else:
        hide()
    endings = kept.ending, revoked.ending, suspended.ending
    assert endings == (None, Code.INVALID_TOKEN, Code.ACCOUNT_SUSPENDED)


def test_a_stream_ends_when_its_token_expires(streams, ada, bob, monkeypatch):
    now = timezone.now()
    for owner, hours in [(ada, 1), (bob, 2)]:
        Token.objects.filter(user_id=owner.id).update(expires_at=now + timedelta(hours=hours))
    opened = streams.open(ada), streams.open(bob)
    for hours, ended in [(0.9, [False, False]), (1.1, [True, False]), (2.1, [True, True])]:
        then = now + timedelta(hours=hours)
        monkeypatch.setattr(
            guard, "time", SimpleNamespace(time=then.timestamp, monotonic=monotonic)
        )
        streams.catch_up()
        assert [each.ending is Code.INVALID_TOKEN for each in opened] == ended


def test_a_token_revoked_while_its_stream_was_admitted_gets_none(streams, ada, bob):
    streams.open(bob)
    admission, _ = streams.ask(ada, "/v1/stream")
    ada.delete("/v1/tokens/current")
    streams.catch_up()
    streams.hub.join(admission.stream)
    streams.catch_up()
    assert (admission.peer.is_started, admission.peer.ending) == (False, Code.INVALID_TOKEN)
