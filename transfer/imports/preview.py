"""A dry run: what an import that has been planned would add."""

import msgspec

from transfer import jobs
from transfer.imports import marks, profiles, report, staging
from transfer.models import Import, State
from transfer.readers.items import LISTS, Kind, Reason, Source


def finish(job: Import, source: Source) -> None:
    tally = report.of(job)
    for kind in (Kind.TWEETS, *LISTS):
        tally.add(kind, staging.waiting(job, kind).count())
    for item in staging.waiting(job, Kind.TWEETS).values_list("item", flat=True).iterator(500):
        post = staging.post_in(item)
        tally.add(Kind.MEDIA, len(post.files))
        tally.skip(Kind.MEDIA, Reason.MISSING, [post.key], post.missing_files)
    marks.preview(job, tally)
    if source.profile:
        tally.add(Kind.PROFILE, len(profiles.unset(job, source.profile, tally)))
    job.report = msgspec.to_builtins(tally)
    with jobs.step(job):
        job.state, job.done = State.DONE, job.total or 0
