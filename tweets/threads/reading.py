"""A tweet's ancestors and descendants, as one viewer sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

from accounts.cache import Viewer
from core.errors import not_found
from core.paging import cursors
from core.paging.cursors import PageRequest
from tweets.cache import TWEETS, CachedTweet
from tweets.hydration import Hydrator, ShownTweet
from tweets.store import reply_tree
from tweets.store.reply_tree import Node, Place
from tweets.threads import placeholders

MAX_ANCESTORS = 100
MAX_CONTEXT = 500
# The first batch has this many replies to spare, for those that turn out to be hidden.
SPARE = 20
REFILL_SIZE = 500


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
    next_cursor: str | None


def read(viewer: Viewer, tweet_id: int, request: PageRequest) -> Thread:
    """The nearest ancestors, and a page of descendants. A retweet stands for its original."""
    reader = _Reader(viewer)
    focus = reader.focus(tweet_id)
    kind = f"thread:{focus.id}"
    if request.cursor is None:
        # Later pages stop here too: a newer reply could hang on a placeholder that we left out.
        until, place = reply_tree.newest_id(focus), Place(after=focus.id)
    else:
        until, *keys = cursors.decode(kind, request.cursor, sizes=range(3, 4))
        place = Place(*keys)
    ancestors = reply_tree.ancestors(focus, MAX_ANCESTORS)
    reader.load(ancestors)
    nodes, end = reply_tree.descendants(focus, place, until)
    kept, stop = reader.choose(nodes, request.limit)
    rest = stop or end
    next_cursor = cursors.encode(kind, until, *rest) if rest else None
    return Thread(reader.show(ancestors), reader.show(kept), next_cursor)


def context(viewer: Viewer, tweet_id: int) -> Thread:
    """The first few hundred descendants at once, for clients that cannot page."""
    return read(viewer, tweet_id, PageRequest(limit=MAX_CONTEXT))


class _Reader:
    def __init__(self, viewer: Viewer) -> None:
        self._hydrator = Hydrator(viewer)
        self._visible: dict[int, CachedTweet] = {}

    def focus(self, tweet_id: int) -> CachedTweet:
        for tweet in self._hydrator.visible([tweet_id]):
            return self.focus(tweet.retweet_of.id) if tweet.retweet_of else tweet
        if (hidden := TWEETS.get(tweet_id)) and self._is_on_the_way_up(hidden):
            return hidden
        raise not_found("tweet")

    def load(self, nodes: Sequence[Node]) -> None:
        visible = self._hydrator.visible([node.id for node in nodes])
        self._visible.update({tweet.id: tweet for tweet in visible})

    def choose(self, nodes: list[Node], limit: int) -> tuple[list[Node], Place | None]:
        """Up to `limit` that belong on the page, and the place of the first not dealt with."""
        kept: list[Node] = []
        for size in (limit + SPARE, REFILL_SIZE):
            batch, nodes = nodes[:size], nodes[size:]
            self.load(batch)
            hidden_ids = [node.id for node in batch if node.id not in self._visible]
            verdicts = placeholders.needed(self._hydrator, hidden_ids)
            for node in batch:
                belongs = node.id in self._visible or verdicts.get(node.id)
                if belongs is None or (belongs and len(kept) == limit):
                    return kept, Place(after=node.id - 1)
                if belongs:
                    kept.append(node)
        return kept, Place(after=nodes[0].id - 1) if nodes else None

    def show(self, nodes: Sequence[Node]) -> list[Entry]:
        tweets = [self._visible[node.id] for node in nodes if node.id in self._visible]
        shown = {each.tweet.id: each for each in self._hydrator.show(tweets)}
        return [
            shown.get(node.id) or Placeholder(node.id, node.parent_id or None) for node in nodes
        ]

    def _is_on_the_way_up(self, hidden: CachedTweet) -> bool:
        """Is it where a client must go on from, past the ancestors of a tweet that it can see?"""
        below = reply_tree.subtrees([hidden.id], each=placeholders.SEARCH, total=0)
        depths = {hidden.id: 0}
        for node in below[hidden.id]:
            depths[node.id] = depths[node.parent_id] + 1
        far_ids = [tweet_id for tweet_id, depth in depths.items() if depth > MAX_ANCESTORS]
        return bool(self._hydrator.visible(far_ids))
