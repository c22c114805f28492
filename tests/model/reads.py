"""The reads, and what each must show.

With no tweet on its way and no write in doubt, a list equals the oracle's. Otherwise it lies
between what is owed and what is allowed.
"""

from accounts.models import Delivery, User
from api.v1.timelines import home_position
from core.cache import generation
from tests import jobs
from tests.model.writes import pick
from timelines import horizon, windows

HOME = "/v1/timeline/home"
LIMITS = [1, 2, 3, 4, 7, 20, 100]


class Paging:
    """One pass down a home. Anything may happen between its pages, or during one."""

    def __init__(self, reads, reader, since=None):
        self.reads, self.reader, self.since = reads, reader, since
        self.shown = []
        self.owed = reads.owed(reader)  # Narrows to what was owed all the way through.
        self.poll_cursor = self.cursor = None

    def turn(self, limit):
        """Read a page, and say whether there is another."""
        reads, reader, world = self.reads, self.reader, self.reads.world
        allowed, owed, moment = reads.allowed(reader), reads.owed(reader), world.moves
        since = None if self.cursor else self.since
        page = world.people[reader].get(
            reads.path(reader), limit=limit, cursor=self.cursor, since=since
        )
        ids = [int(item["id"]) for item in page["data"]]
        self.shown += ids
        self.owed &= owed & reads.owed(reader)
        self.cursor, self.poll_cursor = page["next_cursor"], self.poll_cursor or page["poll_cursor"]

        assert len(ids) <= limit, "the page is over its limit"
        assert self.shown == sorted(set(self.shown), reverse=True), "home is out of order"
        assert set(ids) <= allowed | reads.allowed(reader), "home shows what it must not"
        if world.moves == moment:
            reads.check_contents(reader, page["data"])
        if self.cursor is None:
            assert self.since or self.owed <= set(self.shown), "home lacks a tweet"
        elif len(ids) < limit:
            world.edges["a page ran out of budget"] += 1
            if home_position(self.cursor, None).held:
                world.edges["a cursor held an undecided retweet"] += 1
        return self.cursor is not None

    def finish(self, seed):
        for turn in range(500):
            if not self.turn(pick(LIMITS, seed + turn * (seed // len(LIMITS)))):
                return self.shown
        raise AssertionError("home never ends")


class Reads:
    def __init__(self, world):
        self.world, self.oracle = world, world.oracle
        self._pagings = {}
        self._poll_cursors = {}
        # For each reader: tweets that have belonged in home ever since they were posted, and
        # that no poll has shown yet.
        self._news = {reader: set() for reader in self.readers()}

    def readers(self):
        return list(self.world.people)

    def path(self, reader):
        return HOME

    def entries(self, reader):
        return self.oracle.entries(reader)

    # Moves

    def read_home(self, who, which, how):
        reader = pick(self.readers(), who)
        is_exact, moment = self.world.is_delivered(), self.world.moves
        shown = Paging(self, reader).finish(how)
        followed = [target for source, target in self.oracle.follows if source == reader]
        states = User.objects.filter(id__in=followed).values_list("delivery", flat=True)
        self.world.edges.update(f"an author was {Delivery(state).name}" for state in set(states))
        if is_exact and self.world.moves == moment:
            expected = [tweet.id for tweet in self.oracle.without_repeats(self.entries(reader))]
            assert shown == expected, "home differs from the model"
            self._note_edges(reader, expected)
        else:
            self.world.edges["a home was read with work outstanding"] += 1

    def turn_page(self, who, which, how):
        reader = pick(list(self.world.people)[:2], who)
        paging = self._pagings.pop(reader, None) or Paging(self, reader)
        if paging.turn(pick(LIMITS[:5], how)):
            self._pagings[reader] = paging

    def poll(self, who, which, how):
        if which % 4:
            horizon.publish()  # As the relay does by the clock.
        reader = pick(self.readers(), who)
        paging = Paging(self, reader, self._poll_cursors.get(reader))
        shown = set(paging.finish(how))
        if reader in self._poll_cursors and self._news[reader] - shown - paging.owed:
            self.world.edges["a poll ran ahead of a delivery"] += 1
        # A retweet that was dropped as a repeat is not new when it stops being one.
        self._news[reader] -= shown | self._possible_repeats(reader)
        self._poll_cursors[reader] = paging.poll_cursor
        assert not self._news[reader] & paging.owed, "a poll skipped a tweet"

    def read_profile(self, who, which, how):
        viewer, author = (pick(list(self.world.people), number) for number in (who, which))
        client, path = self.world.people[viewer], f"/v1/timeline/user/{author}"
        if self.world.doubted():
            return
        self._read_restricted(viewer)
        if not self.oracle.is_open_to(viewer, author):
            client.get(path, status=404)
            return
        items = client.all(path, limit=pick(LIMITS, how))
        expected = [tweet.id for tweet in self.oracle.user_timeline(viewer, author)]
        assert [int(item["id"]) for item in items] == expected, "a user timeline is wrong"
        self.check_contents(viewer, items)

    def _read_restricted(self, viewer):
        client = self.world.people[viewer]
        for tweet in [each for each in self.oracle.tweets if each.is_restricted][:3]:
            is_shown = client.send("get", f"/v1/tweets/{tweet.id}").status_code == 200
            assert is_shown == self.oracle.may_see(viewer, tweet), "an audience is wrong"
            self.world.edges[
                f"a {tweet.audience} tweet was {'shown' if is_shown else 'hidden'}"
            ] += 1
        direct = [int(each["id"]) for each in client.get("/api/v1/timelines/direct", limit=40)]
        expected = [tweet.id for tweet in self.oracle.direct_timeline(viewer)]
        assert direct == expected[:40], "the direct timeline is wrong"

    # What may and must be shown

    def allowed(self, reader):
        return {tweet.id for tweet in self.entries(reader)} | self._in_doubt(reader)

    def owed(self, reader):
        """What home must show now: the reader's own and the delivered, unless it may repeat."""
        on_the_way = self.world.tweets_on_the_way()
        entries = self.entries(reader)
        arrived = {t.id for t in entries if t.author == reader or t.id not in on_the_way}
        return arrived - self._possible_repeats(reader) - self._in_doubt(reader)

    def expect_in_polls(self, tweet):
        for news in self._news.values():
            news.add(tweet.id)

    def forget_hidden_news(self):
        for reader, news in self._news.items():
            news &= {tweet.id for tweet in self.entries(reader)}

    def check_contents(self, viewer, items):
        if items and not self.world.doubted():
            tweets = {str(tweet.id): tweet for tweet in self.oracle.tweets}
            with_counts = not jobs.pending()
            for item in items:
                self._check(viewer, item, tweets[item["id"]], with_counts)

    def _check(self, viewer, item, tweet, with_counts, *, is_quoted=False):
        oracle, original = self.oracle, tweet.original
        assert (item["id"], item["author"]["id"]) == (str(tweet.id), str(tweet.author))
        assert (item["text"], item["visibility"]) == (tweet.text, tweet.audience)
        assert item["liked"] == (viewer in original.likers), "`liked` is wrong"
        assert item["retweeted"] == bool(oracle.retweet_by(viewer, tweet)), "`retweeted` is wrong"
        if with_counts:
            assert item.items() >= oracle.tweet_counts(original).items(), "a count is wrong"
            counts = oracle.account_counts(tweet.author)
            assert item["author"].items() >= counts.items(), "a count is wrong"
        if tweet.retweet_of:
            self._check(viewer, item["retweet_of"], original, with_counts)
        elif tweet.quote_of and not is_quoted:
            if oracle.may_see(viewer, tweet.quote_of):
                self._check(viewer, item["quote_of"], tweet.quote_of, with_counts, is_quoted=True)
            else:
                assert item["quote_of"].get("unavailable"), "a hidden tweet shows in a quote"

    def _possible_repeats(self, reader):
        """Retweets with the same tweet below them at any distance: gaps shorten distances."""
        allowed, shown_below, repeats = self.allowed(reader), set(), set()
        for tweet in reversed(self.oracle.tweets):
            if tweet.retweet_of in shown_below:
                repeats.add(tweet.id)
            if tweet.id in allowed:
                shown_below.add(tweet.original)
        return repeats

    def _in_doubt(self, reader):
        doubted = self.world.doubted()
        return {
            tweet.id
            for tweet in self.oracle.tweets
            if doubted & {reader, tweet.author, tweet.id, tweet.original.author, tweet.original.id}
        }

    def _note_edges(self, reader, expected):
        edges = self.world.edges
        edges["a home equalled the model"] += 1
        if len(expected) < len(self.entries(reader)):
            edges["a repeated retweet was dropped"] += 1
        oracle = self.oracle
        edges["a hashtag brought a tweet home"] += any(
            not oracle.comes_by_follow(reader, tweet) for tweet in self.entries(reader)
        )
        edges["a retweet was hidden"] += any(
            oracle.is_hidden_retweet(reader, t) for t in oracle.tweets
        )
        if self.world.network.is_cut:
            edges["a home was read without Redis"] += 1
        elif cache := generation.for_reading():
            window = windows.peek(cache, windows.home_key(cache, reader))
            if window and expected and expected[-1] < window[-1]:
                edges["a home was paged past its window"] += 1
