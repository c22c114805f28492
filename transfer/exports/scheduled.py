"""An account's scheduled tweets, as the records of its export."""

from collections.abc import Iterator

import msgspec

from attachments.models import Attachment
from attachments.models import State as MediaState
from core import metadata
from core.times import rfc3339
from transfer.exports.rows import Record, references
from tweets.scheduling import schedule


def tweets(user_id: int) -> Iterator[tuple[Record, list[Attachment]]]:
    for row in schedule.kept_by(user_id).order_by("id"):
        draft = schedule.draft_of(row)
        links = references(user_id, [draft.reply_to, draft.quote_of])
        files = Attachment.objects.exclude(state=MediaState.FAILED).in_bulk(draft.media_ids)
        record = {
            "id": str(row.id),
            "key": f"twite:{row.id}",
            "scheduled_at": rfc3339(row.scheduled_at),
            "text": draft.text,
            "content_warning": draft.content_warning or None,
            "sensitive": draft.sensitive,
            "visibility": draft.visibility,
            "quote_policy": draft.quote_policy,
            "language": draft.language or None,
            "metadata": metadata.to_json(draft.metadata),
            "reply_to": links.get(draft.reply_to),
            "quote_of": links.get(draft.quote_of),
            "poll": msgspec.to_builtins(draft.poll),
        }
        yield record, [files[each] for each in draft.media_ids if each in files]
