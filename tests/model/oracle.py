"""What Twite should answer, worked out the slow and obvious way. It imports nothing of Twite's.

Ids are integers. An action returns the status that refuses it, or None if it is allowed.
"""

from dataclasses import dataclass, field

TAGS = ["tea", "cake"]


@dataclass(eq=False)
class Tweet:
    id: int
    author: int
    text: str = ""
    reply_to: "Tweet | None" = None
    quote_of: "Tweet | None" = None
    retweet_of: "Tweet | None" = None
    audience: str = "public"
    mentioned: int | None = None
    deleted: bool = False
    likers: set[int] = field(default_factory=set)

    @property
    def original(self):
        return self.retweet_of or self

    @property
    def is_restricted(self):
        return self.audience in ("followers", "mentioned")


@dataclass
class List:
    id: str
    members: set[int] = field(default_factory=set)
    replies_policy: str = "list"
    exclusive: bool = False


class Oracle:
    def __init__(self, repeat_span=40):
        self.repeat_span = repeat_span
        self.tweets = []  # Newest first.
        self.protected = set()
        # Pairs of who does it, and to whom.
        self.follows, self.requests, self.blocks, self.mutes = set(), set(), set(), set()
        self.hidden_retweets, self.followed_tags = set(), set()
        self.lists = {}  # One for each of some accounts.

    # What is allowed

    def refuses_follow(self, actor, target):
        return 403 if self._blocked(actor, target) else None

    def refuses_accept(self, actor, requester):
        return None if (requester, actor) in self.requests | self.follows else 404

    def refuses_reaction(self, actor, tweet):
        return None if self.may_see(actor, tweet) else 404

    def refuses_sharing(self, actor, tweet):
        is_protected = tweet.original.author in self.protected or tweet.original.is_restricted
        return self.refuses_reaction(actor, tweet) or (403 if is_protected else None)

    # Changes

    def add(self, tweet):
        self.tweets = sorted([tweet, *self.tweets], key=lambda each: -each.id)

    def follow(self, actor, target):
        if target in self.protected and (actor, target) not in self.follows:
            self.requests.add((actor, target))
        else:
            self.accept(target, actor)

    def accept(self, actor, requester):
        self.requests.discard((requester, actor))
        self.follows.add((requester, actor))

    def unfollow(self, actor, target):
        self.requests.discard((actor, target))
        self.follows.discard((actor, target))
        self.hidden_retweets.discard((actor, target))
        if actor in self.lists:
            self.lists[actor].members.discard(target)

    def block(self, actor, target):
        self.blocks.add((actor, target))
        self.unfollow(actor, target)
        self.unfollow(target, actor)

    # Answers

    def is_open_to(self, viewer, author):
        if self._blocked(viewer, author):
            return False
        return author not in self.protected or self._reads(viewer, author)

    def may_see(self, viewer, tweet):
        both = (tweet, tweet.original)
        return all(
            not each.deleted
            and self.is_open_to(viewer, each.author)
            and self._is_in_audience(viewer, each)
            for each in both
        )

    def entries(self, viewer):
        """Home before repeated retweets are dropped."""
        return [
            tweet
            for tweet in self._showable(viewer)
            if self.comes_by_follow(viewer, tweet) or self._comes_by_tag(viewer, tweet)
        ]

    def home(self, viewer):
        return self.without_repeats(self.entries(viewer))

    def list_entries(self, viewer):
        own = self.lists[viewer]
        followed = {target for source, target in self.follows if source == viewer}
        others = {"followed": followed, "list": own.members, "none": ()}[own.replies_policy]
        return [
            tweet
            for tweet in self._showable(viewer)
            if tweet.author in own.members
            and not self.is_hidden_retweet(viewer, tweet)
            and (not tweet.reply_to or tweet.reply_to.author in (viewer, tweet.author, *others))
        ]

    def comes_by_follow(self, viewer, tweet):
        own = self.lists.get(viewer)
        if own and own.exclusive and tweet.author in own.members - {viewer}:
            return False
        return (
            self._reads(viewer, tweet.author)
            and not self.is_hidden_retweet(viewer, tweet)
            and not self._is_talk_with_a_stranger(viewer, tweet)
        )

    def is_hidden_retweet(self, viewer, tweet):
        return bool(tweet.retweet_of) and (viewer, tweet.author) in self.hidden_retweets

    def _comes_by_tag(self, viewer, tweet):
        is_public = tweet.audience == "public" and tweet.author not in self.protected
        tags = [word[1:] for word in tweet.text.split() if word.startswith("#")]
        return is_public and any((viewer, tag) in self.followed_tags for tag in tags)

    def _showable(self, viewer):
        return [
            tweet
            for tweet in self.tweets
            if tweet.audience != "mentioned"
            and self.may_see(viewer, tweet)
            and not self._is_muted(viewer, tweet)
        ]

    def without_repeats(self, entries):
        return [
            entry
            for place, entry in enumerate(entries, start=1)
            if entry.retweet_of
            not in [older.original for older in entries[place : place + self.repeat_span]]
        ]

    def user_timeline(self, viewer, author):
        own = [t for t in self.tweets if t.author == author and t.audience != "mentioned"]
        return [t for t in own if self.may_see(viewer, t)]

    def direct_timeline(self, viewer):
        direct = [t for t in self.tweets if t.audience == "mentioned" and self.may_see(viewer, t)]
        return [t for t in direct if (viewer, t.author) not in self.mutes]

    def retweet_by(self, actor, tweet):
        mine = (t for t in self._live() if t.author == actor and t.retweet_of is tweet.original)
        return next(mine, None)

    def tweet_counts(self, tweet):
        return {
            "like_count": len(tweet.likers),
            "retweet_count": sum(t.retweet_of is tweet for t in self._live()),
            "reply_count": sum(t.reply_to is tweet and not t.is_restricted for t in self._live()),
            "quote_count": sum(t.quote_of is tweet and not t.is_restricted for t in self._live()),
        }

    def account_counts(self, account):
        uncounted = ["mentioned"] if account in self.protected else ["mentioned", "followers"]
        return {
            "follower_count": sum(target == account for _, target in self.follows),
            "following_count": sum(source == account for source, _ in self.follows),
            "tweet_count": sum(
                t.author == account and t.audience not in uncounted for t in self._live()
            ),
        }

    def _live(self):
        return (tweet for tweet in self.tweets if not tweet.deleted)

    def _is_in_audience(self, viewer, tweet):
        if not tweet.is_restricted or viewer in (tweet.author, tweet.mentioned):
            return True
        return tweet.audience == "followers" and (viewer, tweet.author) in self.follows

    def _reads(self, viewer, author):
        return viewer == author or (viewer, author) in self.follows

    def _blocked(self, one, other):
        return (one, other) in self.blocks or (other, one) in self.blocks

    def _is_muted(self, viewer, tweet):
        on_display = (tweet, tweet.original, tweet.original.quote_of)
        return any(each and (viewer, each.author) in self.mutes for each in on_display)

    def _is_talk_with_a_stranger(self, viewer, tweet):
        if tweet.reply_to is None or tweet.author == viewer:
            return False
        answered = tweet.reply_to.author
        return answered != tweet.author and not self._reads(viewer, answered)
