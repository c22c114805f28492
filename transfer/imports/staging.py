"""Reading a file into rows that nobody sees. So a file that ends badly leaves nothing visible."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import msgspec
from django.db.models import QuerySet

from accounts import audiences
from blocklist import terms as blocklist
from core import releases, sql
from core.text.words import fold
from core.times import to_unix_ms
from transfer import jobs, limits
from transfer.imports import matching, past_ids
from transfer.models import Import, Phase, Staged, State
from transfer.readers.items import (
    BadArchive,
    Contact,
    Item,
    Kind,
    Loss,
    Mark,
    Post,
    Preference,
    Reason,
    Skipped,
    Source,
    Terms,
)
from tweets import text
from tweets.links import tweet_id_in
from tweets.polls import lifetime as polls
from tweets.store import lookups

BATCH = 2000
BATCH_CHARACTERS = 2**21

_COPY = """
    COPY transfer_staged
        (job_id, kind, key, skip, target_id, reply_to, version_of, sort_ms, rank, item)
    FROM STDIN
"""
_encode = msgspec.msgpack.Encoder().encode
_post_in = msgspec.msgpack.Decoder(Post).decode
mark_in = msgspec.msgpack.Decoder(Mark).decode


def read(job: Import, source: Source) -> Iterator[None]:
    """Go on from where the job stands. Yields after each step."""
    for batch in _batches(islice(source.items(), job.done, None)):
        if job.done + len(batch) > limits.MAX_ITEMS:
            raise BadArchive(
                f"An import holds at most {limits.MAX_ITEMS:,} tweets and other items."
            )
        # Before staging: a worker of release 1 could carry on from there, and publish them.
        for audience in {item.audience for item in batch if isinstance(item, Post)}:
            audiences.require_support(audience)
        if any(isinstance(item, Post) and item.poll for item in batch):
            polls.require_support()
        if any(map(_is_new_in_release_2, batch)):
            releases.require(2)
        rows = list(_rows(job, batch))
        with jobs.step(job):
            sql.copy(_COPY, ((job.id, *row) for row in rows))
            job.state, job.done = State.RUNNING, job.done + len(batch)
        yield
    with jobs.step(job) as report:
        report.warnings = list(source.warnings)
        for loss, count in source.left_behind.items():
            report.lose([loss], count=count)
        job.state, job.phase = State.RUNNING, Phase.PLANNING


def waiting(job: Import, kind: Kind) -> QuerySet[Staged]:
    """What is still to be added, in order."""
    rows = Staged.objects.filter(job_id=job.id, kind=kind, skip="")
    return rows.order_by("sort_ms", "rank", "depth", "id")


def post_of(row: Staged) -> Post:
    post = _post_in(row.item)
    post.reply_to = row.reply_to  # Planning may have moved it to a later edit.
    return post


def latest_versions(job: Import, keys: Sequence[str]) -> dict[str, str]:
    """For those of the keys that a later edit has replaced, the key of the last."""
    rows = Staged.objects.filter(job_id=job.id, kind=Kind.TWEETS, skip=Reason.SUPERSEDED)
    return dict(rows.filter(key__in=keys).values_list("key", "version_of"))


def cross_off(job: Import, rows: Sequence[Staged]) -> None:
    """In the step that has dealt with them."""
    sql.execute("DELETE FROM transfer_staged WHERE id = ANY(%(ids)s)", ids=[row.id for row in rows])
    job.done += len(rows)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for item in items:
        batch.append(item)
        characters += _size(item) if isinstance(item, Post) else 0
        characters += len(_encode(item)) if isinstance(item, Preference) else 0
        if len(batch) == BATCH or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _is_new_in_release_2(item: Item) -> bool:
    return isinstance(item, Preference) or (isinstance(item, Contact) and item.terms != Terms())


def _size(post: Post) -> int:
    own = sum(map(len, [*_texts(post), *post.mentions]))
    return own + sum(map(_size, post.versions))


def _texts(post: Post) -> list[str]:
    options = post.poll.options if post.poll else ()
    return [post.text, post.content_warning, *options, *(file.alt_text for file in post.files)]


def _rows(job: Import, batch: list[Item]) -> Iterator[tuple[object, ...]]:
    named = [item.contact if isinstance(item, Preference) else item for item in batch]
    accounts = matching.accounts(job, [each for each in named if isinstance(each, Contact)])
    blocked = blocklist.Snapshot()
    dead = _dead_links(item for item in batch if isinstance(item, Post))
    dates = range(past_ids.EARLIEST_MS, to_unix_ms(job.created_at) + 1)
    for item in batch:
        match item:
            case Skipped():
                yield _skipped(item.kind, item.label, item.reason)
            case Contact() if isinstance(found := accounts[item], Reason):
                yield _skipped(item.kind, item.address, found)
            case Contact():
                yield item.kind, item.address, "", accounts[item], "", "", 0, 0, _encode(item.terms)
            case Preference():
                yield _preference(job, item, accounts[item.contact] if item.contact else 0)
            case Mark() | Post() if item.created_ms not in dates:
                kind = item.kind if isinstance(item, Mark) else Kind.TWEETS
                yield _skipped(kind, item.key, Reason.BAD_DATE)
            case Mark():
                key = item.key or f"twite:{item.tweet_id}"
                yield item.kind, key, "", None, "", "", item.created_ms, 0, _encode(item)
            case Post() if fault := _fault(item):
                yield _skipped(Kind.TWEETS, item.key, fault)
            case Post():
                links, order = (item.reply_to, item.version_of), (item.created_ms, item.rank)
                skip = Reason.NOT_ALLOWED if any(map(blocked.blocks, _texts(item))) else ""
                _drop_what_cannot_stay(item, blocked, dead, dates)
                yield Kind.TWEETS, item.key, skip, None, *links, *order, _encode(item)


def _dead_links(posts: Iterable[Post]) -> set[str]:
    """Those to tweets that were on this very server, and have been deleted."""
    links = {link for post in posts for link in (post.reply_link, post.quote_link) if link}
    by_id = {tweet_id: link for link in links if (tweet_id := tweet_id_in(link))}
    return {by_id[tweet.id] for tweet in lookups.get_many(by_id) if tweet.deleted_at}


def _drop_what_cannot_stay(
    post: Post, blocked: blocklist.Snapshot, dead: set[str], dates: range
) -> None:
    # These three links are only stand-ins.
    if blocked.blocks(post.media_link):
        post.media_link = ""
    if post.reply_link in dead or blocked.blocks(post.reply_link):
        post.reply_link, post.lost = "", post.lost if post.reply_to else (*post.lost, Loss.REPLY)
    if post.quote_link in dead or blocked.blocks(post.quote_link):
        post.quote_link, post.lost = "", post.lost if post.quote_of else (*post.lost, Loss.QUOTE)
    post.edited_ms = post.edited_ms if post.edited_ms in dates else 0
    kept = tuple(
        version
        for version in post.versions
        if post.edited_ms
        and version.created_ms in dates
        and not any(map(blocked.blocks, _texts(version)))
    )
    if len(kept) < len(post.versions):
        post.versions, post.lost = kept, (*post.lost, Loss.EARLIER_VERSIONS)


def _preference(job: Import, item: Preference, account: int | Reason) -> tuple[object, ...]:
    account = job.user_id if account is Reason.YOURSELF else account
    if isinstance(account, Reason):
        return _skipped(item.kind, item.label, account)
    item.account_id = account
    key = fold(item.name) if item.kind == Kind.FOLLOWED_TAGS else item.label
    if item.kind == Kind.FILTERS:  # Rows with the same key are duplicates, and titles may repeat.
        key += f" ({zlib.crc32(_encode(item)):08x})"
    return item.kind, key, "", None, "", "", 0, 0, _encode(item)


def _fault(post: Post) -> Reason | None:
    if _size(post) > (2 + len(post.versions)) * limits.MAX_TEXT or any(
        len(each.text) > limits.MAX_TEXT for each in (post, *post.versions)
    ):
        return Reason.TOO_LONG
    has_more = post.files or post.media_link or post.quote_link or post.poll
    return Reason.EMPTY if text.is_blank(post.text) and not has_more else None


def _skipped(kind: Kind, label: str, reason: Reason) -> tuple[object, ...]:
    return kind, label, reason, None, "", "", 0, 0, b""
