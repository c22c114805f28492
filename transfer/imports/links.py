"""What an imported post answers and quotes: the account's own tweet, or else a link in its text."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from transfer.imports import origins, staging
from transfer.imports.origins import OwnTweet
from transfer.models import Import
from transfer.readers.items import Loss, Post

_ANSWERS = "\u21b3"  # An arrow, which needs no translating.


class Linked(NamedTuple):
    text: str
    reply_to: str
    quote_of: str
    lost: list[Loss]


def earlier(job: Import, posts: Sequence[Post]) -> dict[str, OwnTweet]:
    """The tweets here that the posts refer to. A quote of an edited tweet gets its last version."""
    quoting = [post for post in posts if post.quote_of]
    latest = staging.latest_versions(job, [post.quote_of for post in quoting]) if quoting else {}
    for post in quoting:
        post.quote_of = latest.get(post.quote_of, post.quote_of)
    keys = {key for post in posts for key in (post.reply_to, post.continues, post.quote_of)}
    return origins.find(job.user_id, keys - {""})


def of(post: Post, known: Container[str]) -> Linked:
    """`known` has the keys of the tweets that are here, or will be before this one."""
    text, lost = post.text, []
    if post.quote_of in known:
        before = text.removesuffix(post.quote_link)
        if post.quote_link and before[-1:].isspace() and before.strip():
            text = before.rstrip()
    elif post.quote_of or post.quote_link:
        lost.append(Loss.QUOTE)
        if post.quote_link not in text:
            text = _followed_by(text, post.quote_link)
    if post.reply_to not in known and (post.reply_to or post.reply_link):
        lost.append(Loss.REPLY)
        if post.reply_link:
            text = _followed_by(text, f"{_ANSWERS} {post.reply_link}")
    reply_to = next((key for key in (post.reply_to, post.continues) if key in known), "")
    return Linked(text, reply_to, post.quote_of if post.quote_of in known else "", lost)


def _followed_by(text: str, line: str) -> str:
    return f"{text.rstrip()}\n\n{line}" if text.strip() else line
