"""Restoring an export's likes and bookmarks, for tweets that are on this server and visible."""

from collections.abc import Iterator, Sequence
from itertools import islice

import outbox
from accounts.cache import viewer_of
from core.times import from_unix_us
from transfer import jobs
from transfer.events import HistoryChanged
from transfer.imports import origins, staging
from transfer.imports.report import Report
from transfer.models import Addition, Import, Staged
from transfer.readers.items import Kind, Mark, Reason
from tweets.hydration import Hydrator
from tweets.store import counters, marks

BATCH = 200
KINDS: dict[Kind, marks.Kind] = {Kind.LIKES: "like", Kind.BOOKMARKS: "bookmark"}


def add_next(job: Import, kind: Kind) -> bool:
    rows = list(staging.waiting(job, kind)[:BATCH])
    if not rows:
        return False
    matches = list(_match(job, rows))
    times = {found: from_unix_us(mark.created_ms * 1000) for _, mark, found in matches if found}
    with jobs.step(job) as result:
        # Not through `tweets.likes`, which would notify each author again.
        added = marks.add(KINDS[kind], job.user_id, times)
        Addition.objects.bulk_create(Addition(job=job, kind=kind, what=each) for each in added)
        if kind == Kind.LIKES:
            counters.add([(tweet_id, "likes") for tweet_id in added], +1)
        outbox.emit(HistoryChanged(user_id=job.user_id, stale_tweet_ids=tuple(added)))
        for row, _, found in matches:
            if found in added:
                added.remove(found)
                result.add(kind)
            else:
                result.skip(kind, Reason.ALREADY_HERE if found else Reason.NOT_FOUND, [row.key])
        staging.cross_off(job, rows)
    return True


def count_for_dry_run(job: Import, result: Report) -> None:
    for kind in KINDS:
        staged_keys = staging.waiting(job, Kind.TWEETS).values("key")
        result.add(kind, staging.waiting(job, kind).filter(key__in=staged_keys).count())
        others = staging.waiting(job, kind).exclude(key__in=staged_keys).iterator(BATCH)
        while matches := list(_match(job, list(islice(others, BATCH)))):
            ids = [found for _, _, found in matches if found]
            existing = marks.among(KINDS[kind], job.user_id, ids)
            for row, _, found in matches:
                if found and found not in existing:
                    result.add(kind)
                else:
                    result.skip(kind, Reason.ALREADY_HERE if found else Reason.NOT_FOUND, [row.key])


def _match(job: Import, rows: Sequence[Staged]) -> Iterator[tuple[Staged, Mark, int | None]]:
    marks = [staging.mark_in(row.item) for row in rows]
    own = origins.find(job.user_id, [mark.key for mark in marks])
    ids = [own[mark.key].id if mark.key in own else mark.tweet_id for mark in marks]
    visible = Hydrator(viewer_of(job.user_id)).visible(ids)
    authors = {tweet.id: tweet.author_id for tweet in visible if not tweet.retweet_of}
    for row, mark, tweet_id in zip(rows, marks, ids, strict=True):
        # The id alone is not enough: imported tweets of one moment have the same on two servers.
        author_id = job.user_id if mark.key in own else mark.author_id
        yield row, mark, tweet_id if authors.get(tweet_id) == author_id else None
