"""An undo that takes effect succeeds and shows nothing hidden. One that fails changes nothing."""

import json

import pytest

from accounts import standing
from tests.mastodon.apps import App
from tweets.models import LIVE, Bookmark, Like, Tweet
from tweets.store import rows


def take_down(author, tweet):
    with rows.locked(int(author.id)) as own:
        own.set_taken_down(int(tweet), True)


HIDING = {
    "block": lambda author, reader, tweet: author.block(reader),
    "lock": lambda author, reader, tweet: author.edit(protected=True),
    "suspension": lambda author, reader, tweet: standing.suspend(int(author.id)),
    "takedown": lambda author, reader, tweet: take_down(author, tweet),
    "delete": lambda author, reader, tweet: author.delete(f"/v1/tweets/{tweet}"),
}
REACTIONS = {
    "favourite": ("like", Like.objects.all()),
    "reblog": ("retweet", Tweet.objects.filter(LIVE).exclude(retweet_of=None)),
    "bookmark": ("bookmark", Bookmark.objects.all()),
}


def tells_of(answer, author):
    said = json.dumps(answer)
    return any(each in said for each in ("secret", "spoiler!", author.id, author.name))


@pytest.mark.parametrize("hide", HIDING.values(), ids=HIDING)
@pytest.mark.parametrize("reaction", REACTIONS)
def test_undoing_on_a_hidden_tweet_succeeds_and_shows_nothing(person, bob, cy, reaction, hide):
    author, (on_v1, stored) = person("wordsworth"), REACTIONS[reaction]
    tweet = author.tweet("secret #secret", content_warning="spoiler!")
    for reader in (bob, cy):
        reader.app.post(f"statuses/{tweet}/{reaction}")
    for reader in (bob, cy) if hide is HIDING["block"] else (bob,):
        hide(author, reader, tweet)

    answer = bob.app.post(f"statuses/{tweet}/un{reaction}")
    assert (answer["id"], answer["content"], stored.count()) == (tweet, "", 1)
    assert not any(answer[mark] for mark in ("favourited", "reblogged", "bookmarked"))
    assert not tells_of(answer, author)
    bob.app.post(f"statuses/{tweet}/un{reaction}", status=404)
    assert stored.count() == 1

    gone = {"id": tweet, "reply_to": None, "unavailable": True}
    assert (cy.delete(f"/v1/tweets/{tweet}/{on_v1}"), stored.count()) == (gone, 0)


def test_a_boosts_own_id_undoes_it_after_the_original_is_hidden(ada, bob):
    tweet = ada.tweet("secret")
    for undo in (lambda at: bob.app.post(f"{at}/unreblog"), bob.app.delete):
        boost = bob.app.post(f"statuses/{tweet}/reblog")["id"]
        ada.block(bob)
        answer = undo(f"statuses/{boost}")
        assert (answer["reblog"], "secret" in json.dumps(answer)) == (None, False)
        assert ada.app.get(f"statuses/{tweet}")["reblogs_count"] == 0
        ada.unblock(bob)


@pytest.mark.parametrize("reaction", REACTIONS)
def test_undoing_nothing_does_not_tell_what_a_hidden_account_boosted(ada, bob, cy, reaction):
    tweet = ada.tweet()
    bob.edit(protected=True)
    boost = bob.app.post(f"statuses/{tweet}/reblog")["id"]
    cy.app.post(f"statuses/{boost}/un{reaction}", status=404)
    assert cy.delete(f"/v1/tweets/{boost}/{REACTIONS[reaction][0]}")["id"] == boost
    assert bob.app.post(f"statuses/{boost}/un{reaction}")["id"] == tweet


def test_a_tweet_that_was_taken_down_can_be_deleted_but_not_read_back(ada):
    tweet = ada.tweet("secret")
    ada.app.post(f"statuses/{tweet}/pin")
    take_down(ada, tweet)
    ada.app.post(f"statuses/{tweet}/unpin", status=404)  # The takedown has unpinned it.
    assert App().ids(f"accounts/{ada.id}/statuses", pinned="true") == []
    answer = ada.app.delete(f"statuses/{tweet}")
    assert (answer["id"], answer["text"], answer["account"]["id"]) == (tweet, "", ada.id)
    assert not Tweet.objects.filter(LIVE).exists()
