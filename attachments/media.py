"""An attachment as readers see it. It is stored inside the cached tweet."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import msgspec

from attachments import files
from attachments.models import Attachment
from core import sql


class Focus(NamedTuple):
    x: float
    y: float


class Media(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Its fields are columns of `Attachment`."""

    id: int
    type: Literal["image", "gif", "video"]
    state: Literal["processing", "ready", "failed"]
    error: str
    file: str
    preview: str
    width: int
    height: int
    duration_ms: int | None
    alt_text: str
    blurhash: str
    focus_x: float | None
    focus_y: float | None

    @property
    def focus(self) -> Focus | None:
        x, y = self.focus_x, self.focus_y
        return None if x is None or y is None else Focus(x, y)

    @property
    def url(self) -> str | None:
        return files.url(self.file) if self.state == "ready" else None

    @property
    def preview_url(self) -> str | None:
        return files.url(self.preview) if self.state == "ready" else None


def of(attachment: Attachment) -> Media:
    return Media(*(getattr(attachment, name) for name in Media.__struct_fields__))


def of_tweet_sql(tweet_id: str) -> str:
    """A subquery, on the column `tweet_id`, whose value `decode` reads."""
    return f"""(
        SELECT json_agg(json_build_array({", ".join(Media.__struct_fields__)}) ORDER BY position)
        FROM attachments_attachment WHERE tweet_id = {tweet_id} AND use = 'tweet'
    )"""


def of_tweets(tweet_ids: Collection[int]) -> dict[int, object]:
    """That subquery's value for each, for a caller that cannot join: None if it has no media."""
    statement = f"SELECT wanted, {of_tweet_sql('wanted')} FROM unnest(%(ids)s::bigint[]) wanted"
    return dict(sql.rows(statement, ids=tweet_ids))


def decode(selected: object) -> tuple[Media, ...]:
    return msgspec.convert(selected, tuple[Media, ...]) if selected else ()
