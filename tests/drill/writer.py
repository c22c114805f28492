"""The drill's writes. Each is sent until it is acknowledged, and noted in the model."""

import itertools
import random
import threading
from contextlib import contextmanager, suppress

from tests.drill import checks
from tests.drill.community import CROWDS, ORDINARY, RESTLESS
from tests.drill.model import Entry, both_ways, retweet_name

RECENT = 60
TOKENS_A_FAULT = 8


class NotNow(Exception):
    """This write has nothing to act on, or another write is acting on it."""


class Writer:
    def __init__(self, client, model, accounts, spare_tokens):
        self.accounts = accounts
        self.tokens_in_use = []
        self._client, self._model, self._spare_tokens = client, model, spare_tokens
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._claimed = set()

    def write_something(self):
        weights = {
            self.post: 10,
            self.reply: 2,
            self.retweet: 2,
            self.unretweet: 1,
            self.like: 4,
            self.unlike: 1,
            self.delete: 2,
            self.follow: 4,
            self.unfollow: 1,
            self.block: 0.5,
            self.unblock: 3,
            self.revoke: 0.5,
        }
        with suppress(NotNow):
            random.choices(list(weights), list(weights.values()))[0]()

    def hide_things(self):
        """One write of each kind that a stale cache would undo."""
        for write in (self.delete, self.block, self.revoke):
            for _ in range(100):
                with suppress(NotNow):
                    write()
                    break

    def use_new_tokens(self):
        """A token can only come back from the cache if it was in there."""
        while len(self.tokens_in_use) < TOKENS_A_FAULT:
            self.tokens_in_use.append(self._spare_tokens.pop())
        for token in self.tokens_in_use:
            self._client.insist("GET", "/v1/users/me", token)

    def post(self, author=None, reply_to=None):
        author = author or random.choice([*ORDINARY * 3, *CROWDS, "star", "star"])
        entry = Entry(f"tweet {next(self._numbers)}", author, reply_to=reply_to)
        body = {"text": entry.name, "reply_to": reply_to and str(reply_to.id)}
        self._model.entries[entry.name] = entry
        with self._claim(entry.name):
            answer = self._write(
                {("exists", entry.name): True},
                author,
                "POST",
                "/v1/tweets",
                body=body,
                headers={"Idempotency-Key": entry.name},
                expect=[201],
            )
            entry.id = int(answer.body["id"])
        return entry

    def reply(self):
        with self._reader_and_tweet() as (actor, tweet):
            self.post(actor, reply_to=tweet)

    def retweet(self):
        with self._reader_and_tweet() as (actor, tweet):
            entry = Entry(retweet_name(actor, tweet.name), actor, original=tweet)
            if self._model.entries.setdefault(entry.name, entry) is not entry:
                raise NotNow
            path = f"/v1/tweets/{tweet.id}/retweet"
            self._write({("exists", entry.name): True}, actor, "POST", path)
            # The answer is the original, so the retweet's id comes from its author's timeline.
            account = self.accounts[actor]
            own = self._client.insist("GET", f"/v1/timeline/user/{account.id}", account.token)
            ids = [int(t["id"]) for t in own.body["data"] if checks.name_of(t) == entry.name]
            if len(ids) != 1:
                self._client.report([f"{actor}'s timeline has {entry.name!r} {len(ids)} times"])
            entry.id = max(ids, default=0)

    def unretweet(self):
        entry = _one_of([each for each in self._recent() if each.original])
        with self._claim(entry.original.name):
            path = f"/v1/tweets/{entry.original.id}/retweet"
            self._write({("exists", entry.name): False}, entry.author, "DELETE", path)

    def like(self):
        with self._reader_and_tweet() as (actor, tweet):
            path = f"/v1/tweets/{tweet.id}/like"
            self._write({("likes", actor, tweet.name): True}, actor, "POST", path)

    def unlike(self):
        actor, name = _one_of(self._model.all("likes")[-RECENT:])
        with self._claim(name):
            path = f"/v1/tweets/{self._model.entries[name].id}/like"
            self._write({("likes", actor, name): False}, actor, "DELETE", path)

    def delete(self):
        tweet = _one_of([each for each in self._recent() if not each.original])
        with self._claim(tweet.name):
            path = f"/v1/tweets/{tweet.id}"
            self._write({("exists", tweet.name): False}, tweet.author, "DELETE", path, expect=[204])

    def follow(self):
        self.set_follow(*_restless_pair(), True)

    def unfollow(self):
        self.set_follow(*_restless_pair(), False)

    def set_follow(self, actor, target, value):
        with self._claim(frozenset([actor, target])):
            if self._is_blocked(actor, target):
                raise NotNow
            self._relate({("follows", actor, target): value}, actor, "follow", target, value)

    def block(self):
        actor, target = _one_of(
            [(a, b) for a, b in self._model.all("follows") if a in RESTLESS and b in RESTLESS]
        )
        facts = {("follows", *pair): False for pair in both_ways(actor, target)}
        with self._claim(frozenset([actor, target])):
            self._relate(facts | {("blocks", actor, target): True}, actor, "block", target, True)

    def unblock(self):
        actor, target = _one_of(self._model.all("blocks"))
        with self._claim(frozenset([actor, target])):
            self._relate({("blocks", actor, target): False}, actor, "block", target, False)

    def revoke(self):
        with self._lock:
            token = _one_of(self.tokens_in_use)
            self.tokens_in_use.remove(token)
        facts = {("revoked", token): True}
        self._model.begin(facts)
        # After an attempt that got no answer, the token may be gone already.
        options = {"expect": [204, 401, 404]}
        while self._client.insist("DELETE", "/v1/tokens/current", token, **options).status == 404:
            pass
        self._model.acknowledge(facts)

    def _relate(self, facts, actor, action, target, value):
        path = f"/v1/users/{self.accounts[target].id}/{action}"
        self._write(facts, actor, "POST" if value else "DELETE", path)

    def _write(self, facts, actor, method, path, **options):
        self._model.begin(facts)
        answer = self._client.insist(method, path, self.accounts[actor].token, **options)
        self._model.acknowledge(facts)
        return answer

    def _recent(self):
        entries = list(self._model.entries.values())[-RECENT:]
        return [each for each in entries if each.id and self._model.holds("exists", each.name)]

    def _is_blocked(self, one, other):
        return any(self._model.holds("blocks", *pair) for pair in both_ways(one, other))

    @contextmanager
    def _reader_and_tweet(self):
        """An account, and a tweet that it can see for as long as this lasts."""
        actor = random.choice(ORDINARY)
        tweet = _one_of([e for e in self._recent() if not e.original and e.author != actor])
        with self._claim(tweet.name, frozenset([actor, tweet.author])):
            if self._is_blocked(actor, tweet.author) or not self._model.holds("exists", tweet.name):
                raise NotNow
            yield actor, tweet

    @contextmanager
    def _claim(self, *things):
        """One write at a time to a tweet or a pair of accounts, so each has one right answer."""
        with self._lock:
            if self._claimed.intersection(things):
                raise NotNow
            self._claimed.update(things)
        try:
            yield
        finally:
            with self._lock:
                self._claimed.difference_update(things)


def _one_of(choices):
    if not choices:
        raise NotNow
    return random.choice(choices)


def _restless_pair():
    actor = random.choice(RESTLESS)
    return actor, random.choice([name for name in (*RESTLESS, *CROWDS) if name != actor])
