from operator import itemgetter
from typing import Annotated

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from api.http.paging import page_request
from api.http.responses import json
from api.v1 import present, shapes
from api.v1.schema import operation
from api.v1.view import View
from core.paging.cursors import Kind
from tweets.edits import history
from tweets.hydration import ShownTweet


class TweetVersion(Struct):
    created_at: Annotated[shapes.Time, Meta(description="When this version was published.")]
    text: str
    content_warning: str | None
    sensitive: bool
    language: str | None
    media: list[shapes.Media]
    entities: shapes.Entities
    poll_options: list[str] | None
    metadata: shapes.Metadata


class TweetHistory(Struct):
    data: list[TweetVersion]
    next_cursor: shapes.NextCursor


class History(View):
    public = ("GET",)

    @operation("get_tweet_history", "A tweet's versions, newest first", TweetHistory)
    def get(self, request: Request, tweet_id: int) -> HttpResponse:
        asked = page_request(request, Kind.TWEETS)
        found = history.read(self.viewer, tweet_id)
        # Numbered from the oldest, so that an edit between two pages shifts none.
        numbered = list(zip(range(len(found), 0, -1), found, strict=True))
        page = asked.bounds().clip(numbered, itemgetter(0))
        versions = [_present(shown) for _, shown in page.items]
        return json(TweetHistory(versions, asked.cursor_at(page.next)))


def _present(shown: ShownTweet) -> TweetVersion:
    tweet, poll = present.tweet(shown), shown.tweet.poll
    return TweetVersion(
        created_at=tweet.edited_at or tweet.created_at,
        text=tweet.text,
        content_warning=tweet.content_warning,
        sensitive=tweet.sensitive,
        language=tweet.language,
        media=tweet.media,
        entities=tweet.entities,
        metadata=tweet.metadata,
        poll_options=list(poll.options) if poll else None,
    )
