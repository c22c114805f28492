"""Long pasts, written straight to Postgres: a thousand posts through the API would take a while."""

import time

from django.utils import timezone

from accounts.models import Delivery, User
from core.cache import generation
from idgen import Snowflake
from tests import planting
from timelines import windows
from tweets.models import Tweet

HOME = "/v1/timeline/home"


def past(authors, **fields):
    """A tweet by each in turn, before any window is built. Ids are consecutive, newest first."""
    first = int(Snowflake(int(time.time() - 3600) * 1000)) + Tweet.objects.count()
    rows = planting.insert(
        Tweet(
            id=first + place,
            author_id=int(author.id),
            conversation_id=first + place,
            created_at=timezone.now(),
            text="long ago",
            **fields,
        )
        for place, author in enumerate(authors)
    )
    return [str(row.id) for row in reversed(rows)]


def window_key(reader):
    return windows.home_key(generation.for_reading(), int(reader.id))


def window(reader):
    """The ids in the reader's home window, or None if there is none."""
    ids = windows.peek(generation.for_reading(), window_key(reader))
    return ids and [str(each) for each in ids if each != windows.BEGINNING]


def delivery(author):
    return Delivery(User.objects.get(id=author.id).delivery)
