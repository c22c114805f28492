"""A feed needs only its authors and its rule to be cached, paged and polled as home is."""

from functools import partial

from accounts.cache import viewer_of
from core.paging.bounds import Bounds
from core.paging.scan import fill
from tests.jobs import drain
from tests.timelines.history import past
from timelines import windows
from timelines.feed import Feed, Position


def test_a_feed_of_chosen_authors(ada, bob, cy, person, monkeypatch):
    class WithoutReplies(Feed):
        def authors(self):
            return [int(bob.id), int(cy.id)]

        def belongs(self, tweet):
            return tweet.reply_to is None

    def ids(page):
        return [str(shown.tweet.id) for shown in page.items]

    monkeypatch.setattr(windows, "CAP", 4)
    feed = partial(WithoutReplies, viewer_of(int(ada.id)))
    older = past([bob, cy] * 5)
    first, _ = feed().read(Position(), 3)
    new = cy.tweet()
    bob.tweet(reply_to=new), bob.retweet(new), person().tweet()
    drain()
    rest, _ = feed().read(first.next, 20)
    assert (ids(first) + ids(rest), rest.next) == (older, None)
    assert ids(feed().read(Position(since=int(older[0])), 20)[0]) == [new]
    assert ids(fill(feed().between, Bounds(limit=3, from_oldest=True))) == older[-3:]
