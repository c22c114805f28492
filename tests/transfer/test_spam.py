"""An import is no way to flood timelines or to ring people."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.limits import POSTING
from core.cache import redis
from tests.media.conftest import stored
from tests.transfer.archives import archive, bring, imported, skipped, tweet, undo

__all__ = ["stored"]


def test_recent_tweets_count_as_posts_and_a_later_repeat_brings_the_rest(ada, settings):
    settings.ACTION_LIMITS = True
    lately = (timezone.now() - timedelta(minutes=1)).isoformat()
    content = archive(tweet(1, "old"), *(tweet(n, "#tea", lately) for n in range(2, 122)))
    ada.tweet("by hand")
    bring(ada, content, dry_run="true")
    job = bring(ada, content)
    assert (imported(job), skipped(job)) == ({"tweets": 100}, {("tweets", "posting_limit"): 21})
    ada.post("/v1/tweets", {"text": "one more"}, status=429)
    undo(ada, job)
    assert imported(bring(ada, content)) == {"tweets": 1}
    redis.round_trip([("DEL", f"rate:{POSTING.what}:{ada.id}")])  # The hour ends.
    assert imported(bring(ada, content)) == {"tweets": 100}


@pytest.mark.parametrize("protected", [False, True])
def test_undoing_and_repeating_a_list_of_follows_rings_nobody_twice(ada, bob, protected):
    bob.edit(protected=protected)
    rings = []
    for _ in range(2):
        job = bring(ada, b"Account address,Show boosts\nbob,true\n", match_names="true")
        rings.append([each["id"] for each in bob.all("/v1/notifications")])
        undo(ada, job)
    assert len(rings[0]) == 1
    assert rings[1] == rings[0]
