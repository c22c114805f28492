"""Taking one's tweet out of somebody's quote of it."""

from accounts.cache import Viewer
from core.errors import Code, Problem, not_found
from tweets import hydration
from tweets.store import lookups, rows


def revoke(actor: Viewer, tweet_id: int, quote_id: int) -> None:
    """For good. The actor need not see the quote, or its author could prevent this with a block."""
    if hydration.visible_tweet(actor, tweet_id).author.id != actor.id:
        raise Problem(Code.NOT_OWNER, "Only a tweet's author can revoke its quotes.")
    if (quoter_id := lookups.author_ids([quote_id]).get(quote_id)) is None:
        raise not_found("quote")
    with rows.locked(quoter_id) as theirs:
        quote = lookups.get_live(quote_id)
        if quote is None or tweet_id not in (quote.quote_of_id, quote.revoked_quote_of_id):
            raise not_found("quote")
        theirs.revoke_quote(quote, tweet_id)
