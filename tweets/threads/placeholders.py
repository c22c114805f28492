"""Which hidden replies leave a placeholder: those with a visible tweet somewhere below them.

That tweet may be many pages on, so this looks down the tree and not along the page.
"""

from collections.abc import Sequence

from tweets.hydration import Hydrator
from tweets.store import reply_tree

# How many descendants are checked: a few settle nearly all, and the rest get a deep search.
SHALLOW_SEARCH = 10
DEEP_SEARCH = 2_000


def needed(hydrator: Hydrator, conversation_id: int, hidden_ids: Sequence[int]) -> dict[int, bool]:
    """Whether each needs one. The budget may leave some out, but never the first."""
    verdicts: dict[int, bool] = {}
    for size in (SHALLOW_SEARCH, DEEP_SEARCH):
        if not (unsettled := [i for i in hidden_ids if i not in verdicts]):
            break
        subtrees = reply_tree.subtrees(conversation_id, unsettled, each=size + 1, total=DEEP_SEARCH)
        parents = {node.id: node.parent_id for below in subtrees.values() for node in below}
        for tweet in hydrator.visible(list(parents)):
            above = tweet.id
            while (above := parents.get(above, 0)) and not verdicts.get(above):
                verdicts[above] = True
        for top_id, below in subtrees.items():
            is_whole = len(below) <= size
            # If the deep search finds only hidden tweets and no end, keep their placeholders.
            if is_whole or (size == DEEP_SEARCH and not verdicts.get(top_id)):
                for tweet_id in (top_id, *(node.id for node in below)):
                    verdicts.setdefault(tweet_id, not is_whole)
    return verdicts
