"""A tweet's ancestors and descendants, as one viewer sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

from accounts.cache import Viewer
from core.errors import not_found
from core.paging.bounds import Page
from core.paging.scan import Budget, Scan
from tweets.cache import TWEETS, CachedTweet
from tweets.hydration import Hydrator, ShownTweet
from tweets.store import reply_tree
from tweets.store.reply_tree import Node, Position
from tweets.threads import placeholders

MAX_ANCESTORS = 100
BUDGET = Budget(spare=20, refill_size=500, max_refills=1)


@dataclass(frozen=True, slots=True)
class Placeholder:
    """Keeps a thread joined where a tweet is deleted or hidden."""

    id: int
    reply_to: int | None


Entry = ShownTweet | Placeholder


@dataclass(frozen=True, slots=True)
class Thread:
    """Both lists are oldest first, so a parent always comes before its replies."""

    ancestors: list[Entry]
    descendants: list[Entry]
    next: Position | None


class Reader:
    """The thread around `focus`. A retweet stands for its original."""

    def __init__(self, viewer: Viewer, tweet_id: int) -> None:
        self._hydrator = Hydrator(viewer)
        self._visible: dict[int, CachedTweet] = {}
        self.focus = self._find(tweet_id)

    def read(self, limit: int, start: Position | None = None) -> Thread:
        """The nearest ancestors, and a page of descendants."""
        start = start or Position(reply_tree.newest_id(self.focus), after=self.focus.id)
        ancestors = reply_tree.ancestors(self.focus, MAX_ANCESTORS)
        self._load(ancestors)
        replies = self._descendants(start, limit)
        return Thread(self._show(ancestors), self._show(replies.items), replies.next)

    def _find(self, tweet_id: int) -> CachedTweet:
        for tweet in self._hydrator.visible([tweet_id]):
            return self._find(tweet.retweet_of.id) if tweet.retweet_of else tweet
        if (hidden := TWEETS.get(tweet_id)) and self._is_far_ancestor(hidden):
            return hidden
        raise not_found("tweet")

    def _load(self, nodes: Sequence[Node]) -> None:
        visible = self._hydrator.visible([node.id for node in nodes])
        self._visible.update({tweet.id: tweet for tweet in visible})

    def _descendants(self, start: Position, limit: int) -> Page[Node, Position]:
        replies = reply_tree.descendants(self.focus, start)
        undecided: set[int] = set()  # Hidden replies that `placeholders` had no budget for.

        def at(node: Node) -> Position:
            return Position(start.until, after=node.id - 1)

        def source(position: Position, count: int) -> Page[Node, Position]:
            rest = [node for node in replies.items if node.id > position.after]
            return Page(rest[:count], at(rest[count]) if len(rest) > count else replies.next)

        def keep(batch: list[Node]) -> list[Node]:
            self._load(batch)
            hidden_ids = [node.id for node in batch if node.id not in self._visible]
            needed = placeholders.needed(self._hydrator, self.focus.conversation_id, hidden_ids)
            undecided.update(each for each in hidden_ids if each not in needed)
            return [node for node in batch if node.id in self._visible or needed.get(node.id, True)]

        scan, count = Scan(source, keep, start, BUDGET, limit), 0
        while scan.reach(count):
            if count == limit or scan.found[count].id in undecided:
                return Page(scan.found[:count], at(scan.found[count]))
            count += 1
        return Page(scan.found, scan.next)

    def _show(self, nodes: Sequence[Node]) -> list[Entry]:
        tweets = [self._visible[node.id] for node in nodes if node.id in self._visible]
        shown = {each.tweet.id: each for each in self._hydrator.show(tweets)}
        return [
            shown.get(node.id) or Placeholder(node.id, node.parent_id or None) for node in nodes
        ]

    def _is_far_ancestor(self, hidden: CachedTweet) -> bool:
        """Is it over `MAX_ANCESTORS` above a visible tweet? Clients ask for it to page upwards."""
        below = reply_tree.subtrees(
            hidden.conversation_id, [hidden.id], each=placeholders.DEEP_SEARCH, total=0
        )
        depths = {hidden.id: 0}
        for node in below[hidden.id]:
            depths[node.id] = depths[node.parent_id] + 1
        far_ids = [tweet_id for tweet_id, depth in depths.items() if depth > MAX_ANCESTORS]
        return bool(self._hydrator.visible(far_ids))
