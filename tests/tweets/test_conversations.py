from tests.mastodon.apps import App, ids
from tweets.models import Conversation, ConversationEntry


def say(author, text, **fields):
    return author.tweet(text, visibility="mentioned", **fields)


def listed(reader):
    return [
        (each["last_tweet"]["id"], [p["username"] for p in each["participants"]], each["unread"])
        for each in reader.all("/v1/conversations", limit=1)
    ]


def test_a_thread_makes_a_conversation_for_each_set_of_people(ada, bob, cy):
    first = say(ada, "@bob hi")
    answer = say(bob, "@ada hi", reply_to=first)
    wider = say(bob, "@ada @cy look", reply_to=answer)
    note = say(ada, "to myself")
    assert listed(ada) == [
        (note, ["ada"], False),
        (wider, ["bob", "cy"], True),
        (answer, ["bob"], True),
    ]
    assert listed(bob) == [(wider, ["ada", "cy"], False), (answer, ["ada"], False)]
    assert listed(cy) == [(wider, ["bob", "ada"], True)]
    assert App(bob.token).down("timelines/direct", limit=2) == [wider, answer, first]
    assert all("text" not in each for each in cy.get(f"/v1/tweets/{wider}/thread")["ancestors"])


def test_reading_and_removing_touch_only_ones_own(ada, bob):
    first, app = say(ada, "@bob hi"), App(bob.token)
    (found,) = app.get("conversations")
    assert (found["last_status"]["id"], ids(found["accounts"])) == (first, [ada.id])
    path = f"conversations/{found['id']}"
    assert app.post(f"{path}/read")["unread"] is False
    assert app.post(f"{path}/unread")["unread"] is True
    bob.post(f"/v1/{path}/read")
    assert listed(bob) == [(first, ["ada"], False)]
    assert app.delete(path) == {}
    assert (listed(bob), len(listed(ada))) == ([], 1)
    again = say(ada, "@bob still there?", reply_to=first)
    assert listed(bob) == [(again, ["ada"], True)]


def test_a_deleted_tweet_gives_way_to_the_one_before(ada, bob):
    first = say(ada, "@bob one")
    second = say(ada, "@bob two", reply_to=first)
    ada.delete(f"/v1/tweets/{second}")
    assert listed(bob) == [(first, ["ada"], True)]
    ada.delete(f"/v1/tweets/{first}")
    assert (Conversation.objects.count(), ConversationEntry.objects.count()) == (0, 0)


def test_blocked_muted_and_limited_senders_are_left_out(ada, bob, cy, person):
    first = say(ada, "@bob @cy one")
    say(cy, "@ada @bob two", reply_to=first)
    bob.block(cy)
    assert listed(bob) == [(first, ["ada"], True)]
    bob.mute(ada)
    pest = person("pest", limited=True)
    say(pest, "@bob buy")
    assert (listed(bob), App(bob.token).get("timelines/direct")) == ([], [])
