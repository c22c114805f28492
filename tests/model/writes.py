"""The writes: each goes to the API, and to the oracle if it committed."""

import itertools
from contextlib import nullcontext

from tests import jobs
from tests.model.backstage import Died, dying
from tests.model.oracle import TAGS, Tweet
from tweets.models import Tweet as TweetRow

RECENT = 6
# Mostly public, or too few tweets could be retweeted.
AUDIENCES = ["public"] * 8 + ["unlisted", "followers", "mentioned"]
HASHTAGS = [TAGS[:1], [], TAGS, [], TAGS[1:]]


def pick(choices, number):
    return choices[number % len(choices)] if choices else None


class Writes:
    """A move takes three arbitrary numbers, and makes of them a choice that exists."""

    def __init__(self, world):
        self.world, self.oracle = world, world.oracle
        self._numbers = itertools.count(1)
        self._doom = None

    def doom_next_write(self, who, which, how):
        self._doom = pick([0, 0, 1, 2], which), how % 3 == 0

    # Tweets

    def post(self, who, which, how):
        self._post(self._account(who))

    def post_several(self, who, which, how):
        for turn in range(3):
            self._post(self._account(who + turn * which))

    def reply(self, who, which, how):
        actor, parent = self._account(who), self._tweet(which)
        if parent:
            self._post(actor, self.oracle.refuses_reaction(actor, parent), reply_to=parent)

    def quote(self, who, which, how):
        actor, quoted = self._account(who), self._tweet(which)
        if quoted:
            self._post(actor, self.oracle.refuses_sharing(actor, quoted), quote_of=quoted)

    def retweet(self, who, which, how):
        actor, tweet = self._account(who), self._tweet(which)
        if tweet is None:
            return

        def apply():
            mine = self.oracle.retweet_by(actor, tweet)
            return {mine.id} if mine else self._add(actor, retweet_of=tweet.original)

        refusal = self.oracle.refuses_sharing(actor, tweet)
        self.send(actor, "post", f"/v1/tweets/{tweet.id}/retweet", apply, refusal)

    def unretweet(self, who, which, how):
        if tweet := pick([t for t in self.oracle.tweets if t.retweet_of and not t.deleted], which):
            self._erase(tweet, f"/v1/tweets/{tweet.retweet_of.id}/retweet")

    def delete(self, who, which, how):
        if tweet := self._tweet(which):
            self._erase(tweet, f"/v1/tweets/{tweet.id}")

    def like(self, who, which, how):
        """Or take the like back."""
        actor, tweet = self._account(who), self._tweet(which)
        if tweet is None:
            return

        def apply():
            tweet.original.likers ^= {actor}
            return {tweet.original.id}

        path = f"/v1/tweets/{tweet.id}/like"
        if actor in tweet.original.likers:
            self.send(actor, "delete", path, apply)
        else:
            self.send(actor, "post", path, apply, self.oracle.refuses_reaction(actor, tweet))

    # Accounts

    def follow(self, who, which, how):
        self.follow_pair(self._pair(who, which))

    def follow_pair(self, pair):
        self._relate(pair, "post", "follow", self.oracle.follow, self.oracle.refuses_follow(*pair))

    def unfollow(self, who, which, how):
        if pair := pick(sorted(self.oracle.follows | self.oracle.requests), which):
            self.unfollow_pair(pair)

    def unfollow_pair(self, pair):
        self._relate(pair, "delete", "follow", self.oracle.unfollow)

    def answer_request(self, who, which, how):
        requester, actor = pick(sorted(self.oracle.requests), which) or self._pair(who, which)
        answer = pick(["accept", "accept", "reject"], how)

        def apply():
            if answer == "accept":
                self.oracle.accept(actor, requester)
            elif (requester, actor) in self.oracle.requests:
                self.oracle.unfollow(requester, actor)
            return {actor, requester}

        refusal = self.oracle.refuses_accept(actor, requester) if answer == "accept" else None
        self.send(actor, "post", f"/v1/follow-requests/{requester}/{answer}", apply, refusal)

    def block(self, who, which, how):
        self._relate(self._pair(who, which), "post", "block", self.oracle.block)

    def unblock(self, who, which, how):
        if pair := pick(sorted(self.oracle.blocks), which):
            self._relate(pair, "delete", "block", lambda *pair: self.oracle.blocks.remove(pair))

    def mute(self, who, which, how):
        self._relate(self._pair(who, which), "post", "mute", lambda *p: self.oracle.mutes.add(p))

    def unmute(self, who, which, how):
        if pair := pick(sorted(self.oracle.mutes), which):
            self._relate(pair, "delete", "mute", lambda *pair: self.oracle.mutes.remove(pair))

    def protect(self, who, which, how):
        self._set_protected(self._account(who), True)

    def unprotect(self, who, which, how):
        if actor := pick(sorted(self.oracle.protected), who):
            self._set_protected(actor, False)

    def _set_protected(self, actor, protected):
        def apply():
            (self.oracle.protected.add if protected else self.oracle.protected.remove)(actor)
            return {actor}

        self.send(actor, "patch", "/v1/users/me", apply, body={"protected": protected})

    def _relate(self, pair, method, action, change, refusal=None):
        def apply():
            change(*pair)
            return set(pair)

        self.send(pair[0], method, f"/v1/users/{pair[1]}/{action}", apply, refusal)

    def _post(self, actor, refusal=None, **links):
        number = next(self._numbers)
        audience, mentioned = pick(AUDIENCES, number), None
        text = f"tweet {number}" + "".join(f" #{tag}" for tag in pick(HASHTAGS, number))
        if audience != "public":
            mentioned = self._account(number // 2)
            text += f" @{self.world.people[mentioned].name}"
        body = {"text": text, "visibility": audience} | {
            name: str(tweet.id) for name, tweet in links.items()
        }
        originals = {name: tweet.original for name, tweet in links.items()}

        def apply():
            return self._add(actor, text=text, audience=audience, mentioned=mentioned, **originals)

        key = {"Idempotency-Key": text}
        self.send(actor, "post", "/v1/tweets", apply, refusal, body=body, headers=key)

    def _add(self, author, **fields):
        # No answer names a retweet's id, or that of a tweet whose request died.
        tweet = Tweet(TweetRow.objects.latest("id").id, author, **fields)
        assert tweet.id not in [known.id for known in self.oracle.tweets], "nothing was posted"
        self.oracle.add(tweet)
        self.world.reads.expect_in_polls(tweet), self.world.list_reads.expect_in_polls(tweet)
        return {tweet.id, tweet.original.id}

    def _erase(self, tweet, path):
        def apply():
            tweet.deleted = True
            return {tweet.id, tweet.original.id}

        self.send(tweet.author, "delete", path, apply)

    def send(self, actor, method, path, apply, refusal=None, **request):
        """`apply` changes the oracle, and returns the ids of what it changed."""
        world, client = self.world, self.world.people[actor]
        (cache_updates, is_retried), self._doom = self._doom or (None, False), None
        earlier_jobs = set() if cache_updates is None else set(jobs.pending())
        # Until an unacknowledged write reaches the cache, a request may go by the state before it.
        is_certain = not world.doubted() or "/tweets" not in path
        try:
            fate = nullcontext() if cache_updates is None else dying(cache_updates)
            with fate, world.workers.watching_inline_jobs():
                status = client.send(method, path, **request).status_code
        except Died:
            changed = apply()
            if is_retried and client.send(method, path, **request).status_code < 300:
                world.edges["a request died and was sent again"] += 1
            else:
                world.edges["a request died after its commit"] += 1
                world.doubt(changed, until_done=set(jobs.pending()) - earlier_jobs)
            status = 200
        else:
            if status < 300:
                apply()
        allowed = [refusal] if is_certain else [None, 403, 404]
        assert (status if status >= 300 else None) in allowed, f"{method} {path} gave {status}"
        world.reads.forget_hidden_news(), world.list_reads.forget_hidden_news()

    def _account(self, number):
        return pick(list(self.world.people), number)

    def _pair(self, who, which):
        actor = self._account(who)
        return actor, pick([other for other in self.world.people if other != actor], which)

    def _tweet(self, number):
        """Mostly a recent one, so that reactions pile up."""
        return pick(self.oracle.tweets[: RECENT if number % 5 else None], number // 5)
