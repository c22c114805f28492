"""What belongs in home, and in a user timeline."""

import pytest

from accounts import standing
from tests.jobs import drain
from tests.timelines.history import HOME, past, window


@pytest.fixture
def reader(ada, bob):
    """Ada, who follows Bob and has a window."""
    ada.follow(bob)
    drain()
    assert ada.home() == []
    return ada


def originals(reader):
    return [(item["retweet_of"] or item)["id"] for item in reader.all(HOME, limit=100)]


def test_own_writes_show_with_no_worker(reader, bob, cy):
    theirs = cy.tweet()
    mine = reader.tweet()
    reader.retweet(theirs)
    assert originals(reader) == [theirs, mine]
    reader.unretweet(theirs)
    reader.follow(cy)
    assert reader.home() == [mine, theirs]
    assert reader.ids(f"/v1/timeline/user/{reader.id}") == [mine]
    reader.delete(f"/v1/tweets/{mine}")
    assert reader.home() == [theirs]
    reader.mute(cy)
    assert reader.home() == []


def test_an_unfollow_while_fan_out_is_queued_leaves_nothing(reader, bob):
    bob.tweet("delivered")
    drain()
    queued = bob.tweet("queued")
    reader.unfollow(bob)
    assert reader.home() == []
    drain()
    assert reader.home() == []
    assert queued not in window(reader)


def test_a_reply_shows_if_it_answers_you_its_author_or_someone_you_follow(reader, bob, cy, person):
    friend = person("friend")
    reader.follow(friend)
    by_stranger = cy.tweet()
    parents = [reader.tweet(), bob.tweet(), friend.tweet()]
    replies = [bob.tweet(reply_to=parent) for parent in parents]
    to_stranger = bob.tweet(reply_to=by_stranger)
    own = reader.tweet(reply_to=by_stranger)
    drain()
    assert reader.home() == [*parents, *replies, own][::-1]
    reader.follow(cy)
    assert to_stranger in reader.home()


def test_a_muted_author_does_not_return_through_a_retweet_or_a_quote(reader, bob, cy, person):
    muted = cy.tweet()
    bob.retweet(muted)
    bob.tweet(quote_of=muted)
    bob.retweet(person().tweet(quote_of=muted))
    reader.tweet(quote_of=muted)
    plain = bob.tweet()
    drain()
    everything = reader.home()
    assert len(everything) == 5
    reader.mute(cy)
    assert reader.home() == [plain]
    reader.unmute(cy)
    assert reader.home() == everything


def test_deleting_a_retweeted_tweet_leaves_the_page_whole(reader, bob, cy):
    doomed = cy.tweet()
    older = [bob.tweet() for _ in range(3)]
    bob.retweet(doomed)
    newer = bob.tweet()
    drain()
    assert originals(reader)[:3] == [newer, doomed, older[2]]
    cy.delete(f"/v1/tweets/{doomed}")
    assert [item["id"] for item in reader.get(HOME, limit=3)["data"]] == [newer, older[2], older[1]]


@pytest.mark.parametrize(("between", "times_shown"), [(39, 1), (40, 2)])
def test_a_retweet_is_dropped_within_forty_entries_of_its_tweet(ada, bob, between, times_shown):
    ada.follow(bob)
    tweet = past([bob] * (1 + between))[-1]
    ada.retweet(tweet)
    assert originals(ada).count(tweet) == times_shown
    assert len(ada.home(limit=1)) == between + times_shown


def test_the_next_retweet_takes_the_place_of_one_that_is_undone(reader, bob, cy, person):
    reader.follow(cy)
    tweet = person().tweet()
    bob.retweet(tweet)
    cy.retweet(tweet)
    drain()
    assert [item["author"]["id"] for item in reader.all(HOME)] == [bob.id]
    bob.unretweet(tweet)
    assert [item["author"]["id"] for item in reader.all(HOME)] == [cy.id]


@pytest.mark.parametrize(
    "hide",
    [
        pytest.param(lambda reader, author: reader.block(author), id="blocking"),
        pytest.param(lambda reader, author: author.block(reader), id="blocked"),
        pytest.param(lambda reader, author: author.edit(protected=True), id="protected"),
        pytest.param(lambda reader, author: standing.suspend(int(author.id)), id="suspended"),
    ],
)
def test_hiding_an_author_hides_retweets_and_quoted_text_at_once(reader, bob, cy, hide):
    tweet = cy.tweet()
    bob.retweet(tweet)
    quote = bob.tweet(quote_of=tweet)
    drain()
    assert originals(reader) == [quote, tweet]
    hide(reader, cy)
    for path in (HOME, f"/v1/timeline/user/{bob.id}"):
        (item,) = reader.all(path)
        assert (item["id"], item["quote_of"]["unavailable"]) == (quote, True)
    reader.get(f"/v1/timeline/user/{cy.id}", status=404)


def test_imported_tweets_are_on_the_profile_and_not_in_home(ada, bob):
    ada.follow(bob)
    imported = past([bob, bob], imported=True)
    assert ada.home() == bob.home() == []
    assert ada.ids(f"/v1/timeline/user/{bob.id}") == imported


def test_a_user_timeline_has_replies_and_retweets_whoever_is_muted(ada, bob, cy, stranger):
    theirs = cy.tweet()
    expected = [bob.tweet(), bob.tweet(reply_to=theirs), theirs]
    bob.retweet(theirs)
    ada.mute(bob)
    ada.mute(cy)
    for client in (ada, stranger):
        items = client.all(f"/v1/timeline/user/{bob.id}", limit=2)
        assert [(item["retweet_of"] or item)["id"] for item in items] == expected[::-1]


def test_a_protected_timeline_is_for_its_owner_and_followers(reader, bob, cy, stranger):
    bob.edit(protected=True)
    tweet, path = bob.tweet(), f"/v1/timeline/user/{bob.id}"
    assert reader.ids(path) == bob.ids(path) == [tweet]
    cy.follow(bob)
    cy.get(path, status=404)
    stranger.get(path, status=404)
    bob.post(f"/v1/follow-requests/{cy.id}/accept")
    assert cy.ids(path) == cy.home() == [tweet]


def test_a_user_timeline_pages_past_its_window(bob, stranger):
    tweets = past([bob] * 830)
    assert stranger.ids(f"/v1/timeline/user/{bob.id}", limit=100) == tweets
