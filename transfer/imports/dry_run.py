"""A dry run: what an import that has been planned would add."""

from itertools import islice

import msgspec

from transfer import jobs
from transfer.imports import (
    content,
    links,
    marks,
    preferences,
    profiles,
    report,
    scheduled,
    staging,
)
from transfer.imports.report import Report
from transfer.models import Import, State
from transfer.readers.items import LISTS, Kind, Reason, Source

BATCH = 500


def finish(job: Import, source: Source) -> None:
    result = report.of(job)
    for kind in (Kind.TWEETS, *LISTS, *preferences.ADD):
        result.add(kind, staging.waiting(job, kind).count())
    _count_in_tweets(job, source, result)
    marks.count_for_dry_run(job, result)
    scheduled.count_for_dry_run(job, source, result)
    if source.profile:
        result.add(Kind.PROFILE, len(profiles.fields_to_fill(job, source.profile, result)))
    job.report = msgspec.to_builtins(result)
    with jobs.step(job):
        job.state, job.done = State.DONE, job.total or 0


def _count_in_tweets(job: Import, source: Source, result: Report) -> None:
    rows = staging.waiting(job, Kind.TWEETS).only("reply_to", "item").iterator(BATCH)
    known: set[str] = set()
    while posts := list(map(staging.post_of, islice(rows, BATCH))):
        known.update(links.earlier(job, posts))
        for post, mentioned in zip(posts, content.mentioned(job, source, posts), strict=True):
            result.add(Kind.MEDIA, len(post.files))
            result.skip(Kind.MEDIA, Reason.MISSING, [post.key], post.missing_files)
            result.lose([*links.of(post, known).lost, *content.losses(post, mentioned)], post.key)
            known.add(post.key)
