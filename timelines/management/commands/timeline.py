from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from accounts.cache import viewer_of
from accounts.models import User
from core.cache import generation
from core.times import rfc3339
from timelines import windows
from tweets.models import Tweet
from tweets.store import for_staff


class Command(BaseCommand):
    help = "Show an account's stored home window, unfiltered, and the celebrities merged into it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.named(username).first()
        if user is None:
            raise CommandError(f"No account is named {username}.")
        self._show_window(user)
        merged = User.objects.filter(id__in=viewer_of(user.id).merging).order_by("-follower_count")
        self.stdout.write(f"Celebrities merged at read time: {len(merged)}")
        for author in merged:
            state = author.get_delivery_display().lower()
            self.stdout.write(f"  @{author.username}  {author.follower_count:,} followers  {state}")

    def _show_window(self, user: User) -> None:
        cache = generation.for_reading()
        if cache is None:
            self.stdout.write("Redis is not in use just now, so Postgres serves this home.")
            return
        ids = windows.peek(cache, windows.home_key(cache, user.id))
        if ids is None:
            self.stdout.write(f"@{user.username} has no window. Their next read builds one.")
            return
        reach = (
            "the whole history" if windows.BEGINNING in ids else "older pages come from Postgres"
        )
        tweets = sorted(for_staff.by_id(ids).values(), key=lambda tweet: -tweet.id)
        size = f"{len(tweets)} entr{pluralize(len(tweets), 'y,ies')}"
        self.stdout.write(f"Home window of @{user.username}: {size} ({reach})")
        for tweet in tweets:
            who, when = tweet.author.username, rfc3339(tweet.created_at)
            self.stdout.write(f"  {tweet.id}  {when}  @{who}  {_summary(tweet)}")


def _summary(tweet: Tweet) -> str:
    if tweet.deleted_at:
        return "(deleted)"
    if tweet.retweet_of_id:
        return f"(retweet of {tweet.retweet_of_id})"
    return repr(tweet.text[:60])  # repr, so that a tweet cannot steer the terminal.
