"""The drill's checks can fail, and do not fail what is merely late or in flight."""

import itertools

import pytest

from tests.drill import checks, verdict
from tests.drill.client import Tally
from tests.drill.faults import FAULTS
from tests.drill.model import Entry, Model

STOP, POSTGRES = (next(f for f in FAULTS if f.name == name) for name in ("stop", "postgres"))
AFTERWARDS = (100, 101)


@pytest.fixture
def model():
    """Ada follows Bob. Each has a tweet. The clock ticks once at each step."""
    model = Model(clock=itertools.count().__next__)
    model.entries = {"hi": Entry("hi", "bob", id=1), "mine": Entry("mine", "ada", id=2)}
    write(
        model, {("exists", "hi"): True, ("exists", "mine"): True, ("follows", "ada", "bob"): True}
    )
    return model


def write(model, facts):
    model.begin(facts)
    model.acknowledge(facts)


def tweet(id=1, text="hi", liked=False):
    return {"id": str(id), "text": text, "retweet_of": None, "liked": liked}


def page(*tweets):
    return {"data": list(tweets), "next_cursor": None}


@pytest.mark.parametrize(
    ("fact", "value", "finding"),
    [
        (("exists", "hi"), False, "which is deleted"),
        (("blocks", "bob", "ada"), True, "which is blocked"),
        (("follows", "ada", "bob"), False, "which is not followed"),
        (("likes", "ada", "hi"), True, "liked=False"),
    ],
)
def test_a_stale_page_is_wrong_from_the_acknowledgement_on(model, fact, value, finding):
    def findings(span):
        return list(checks.page_under_load(model, "ada", page(tweet()), span))

    model.begin({fact: value})
    assert findings(AFTERWARDS) == []
    model.acknowledge([fact])
    assert findings((6.5, 101)) == []
    (found,) = findings(AFTERWARDS)
    assert finding in found


@pytest.mark.parametrize(
    ("tweets", "finding"),
    [
        ([tweet(id=3)], "posted twice"),
        ([tweet(text="what")], "nobody posted"),
        ([tweet(), tweet()], "repeats a tweet"),
        ([tweet(), tweet(2, "mine")], "out of order"),
    ],
)
def test_a_page_that_was_never_right(model, tweets, finding):
    (found,) = checks.page_under_load(model, "ada", page(*tweets), AFTERWARDS)
    assert finding in found


def test_only_other_peoples_tweets_may_be_late(model):
    assert not any(checks.own_tweets_shown(model, "ada", page(tweet(2, "mine")), AFTERWARDS))
    assert any(checks.own_tweets_shown(model, "ada", page(tweet()), AFTERWARDS))


def test_at_rest_nothing_may_be_missing(model):
    assert not any(checks.home_at_rest(model, "ada", [tweet(2, "mine"), tweet()]))
    assert any(checks.home_at_rest(model, "ada", [tweet(2, "mine")]))
    assert not any(checks.polls_missed_nothing(model, "ada", {1, 2}))
    assert any(checks.polls_missed_nothing(model, "ada", {2}))


@pytest.mark.parametrize(
    ("fault", "tally", "passes"),
    [
        (STOP, Tally(slowest=2, recovery=10), True),
        (STOP, Tally(slowest=2.1, recovery=1), False),
        (STOP, Tally(recovery=10.1), False),
        (STOP, Tally(unavailable=1, recovery=1), False),
        (POSTGRES, Tally(unavailable=1, recovery=30), True),
        (POSTGRES, Tally(recovery=30.1), False),
        (POSTGRES, Tally(recovery=None), False),
        (POSTGRES, Tally(unanswered=1, recovery=1), False),
        (POSTGRES, Tally(wrong=["GET / got 500"], recovery=1), False),
    ],
)
def test_the_verdict(fault, tally, passes):
    assert (not any(verdict.failures(fault, tally))) == passes


HI, MINE = ("tweet", tweet(), None), ("tweet", tweet(2, "mine"), None)
TOLD, GONE = ("notification", {"id": "9"}, None), ("delete", {"id": "1"}, None)


@pytest.mark.parametrize(
    ("events", "finding"),
    [
        ([HI, MINE, TOLD], None),
        ([HI, TOLD], "skipped 'mine'"),
        ([HI, MINE], "skipped a reply notification"),
        ([GONE, HI, MINE, TOLD], "sent 'hi' after its delete"),
        ([HI, MINE, TOLD, ("tweet", tweet(3, "forged"), None)], "left 'forged', which is unknown"),
        ([HI, MINE, TOLD, ("reset", {}, None)], "was reset"),
    ],
)
def test_a_stream_must_add_up_to_the_home(model, events, finding):
    found = checks.stream_missed_nothing(model, "ada", events, [{"id": "9", "type": "reply"}])
    assert list(found) == ([f"ada's stream {finding}"] if finding else [])


def test_a_stream_that_skipped_a_delete_is_found(model):
    write(model, {("exists", "hi"): False})
    found = checks.stream_missed_nothing(model, "ada", [HI, MINE], [])
    assert list(found) == ["ada's stream left 'hi', which is deleted"]
