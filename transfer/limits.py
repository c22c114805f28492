"""docs/import-export.md states the same figures. The readers' own are in `transfer.readers`."""

from datetime import timedelta

MAX_UPLOAD_BYTES = 16 * 2**30
MAX_ITEMS = 1_000_000
MAX_TEXT = 50_000  # Twice the longest post on X, which leaves room for its links to grow.

IMPORTS_A_DAY = 20
EXPORTS_A_DAY = 10
EXPORT_LIFETIME = timedelta(days=7)
PREVIEW_LIFETIME = timedelta(days=1)
# A job that has not moved for this long is given up, so that its account can start another.
STALLED_AFTER = timedelta(hours=12)

# How long a job keeps its worker before it goes to the back of the queue.
TURN_SECONDS = 10
# Reading must skip through the file from its start on each turn, so its turns are longer.
READING_TURN_SECONDS = 120
EXPORT_SECONDS = 240
