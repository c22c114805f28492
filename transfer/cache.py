from accounts.cache import PROFILES
from core.cache import generation
from timelines import windows
from transfer.events import HistoryChanged
from tweets.cache import MARKS, TWEETS


def refresh_history(event: HistoryChanged) -> None:
    """Imported tweets are in no home timeline, so only the profile's window is dropped."""
    user_id = event.user_id
    generation.update(lambda cache: cache.run([("DEL", windows.profile_key(cache, user_id))]))
    TWEETS.forget(*event.stale_tweet_ids)
    MARKS.forget(user_id)
    PROFILES.refresh(user_id)
