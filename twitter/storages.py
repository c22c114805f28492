"""Every storage that holds users' files, through Django's API, so a bucket does as a disk does."""

from collections.abc import Iterator

from django.conf import settings
from django.core.files.storage import Storage, storages

# The files that the default storage must have, none of them empty. A video's source is stored
# just before its job, and an import's upload just before its first step.
NEEDED = """
    SELECT name FROM (
        SELECT id, unnest(ARRAY[file, preview]) AS name FROM attachments_attachment
        WHERE use <> 'discarded' AND state = 'ready'
        UNION ALL
        SELECT id, source FROM attachments_attachment
        WHERE use <> 'discarded' AND state = 'processing' AND source <> ''
            AND id::text IN (SELECT event->>'attachment_id' FROM outbox_job)
        UNION ALL
        SELECT id, file FROM transfer_import
        WHERE state IN ('queued', 'running') AND file <> '' AND step > 0
        UNION ALL
        SELECT id, file FROM transfer_export WHERE state = 'done' AND size > 0
        UNION ALL
        SELECT id, jsonb_array_elements(files)->>'name' FROM moderation_evidence
    ) AS needed
"""


def of_users() -> dict[str, Storage]:
    """Without the public bucket, which holds only copies."""
    return {a: storages[a] for a in settings.STORAGES if a not in ("staticfiles", "public")}


def names_in(storage: Storage, folder: str = "") -> Iterator[str]:
    try:
        folders, files = storage.listdir(folder)
    except FileNotFoundError:  # Not made yet, or removed just now.
        return
    yield from (f"{folder}{name}" for name in files if name)
    for name in folders:
        yield from names_in(storage, f"{folder}{name}/")
