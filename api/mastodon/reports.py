from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import invalid
from core.times import rfc3339
from moderation import reports
from tweets import hydration

MAX_STATUSES = 10
REASONS = {"spam": "spam", "violation": "abuse", "legal": "illegal", "other": "other"}


class Reports(View):
    scopes = {"POST": "write:reports"}

    def post(self, request: Request) -> HttpResponse:
        """Moderators judge one tweet at a time, so each status makes a report of its own."""
        if (user_id := self.params.id("account_id")) is None:
            raise invalid("account_id", "Give the account that you are reporting.")
        rule_ids = self.params.ids("rule_ids")
        category = "violation" if rule_ids else self.params.text("category") or "other"
        if category not in REASONS:
            raise invalid("category", f"This must be one of: {', '.join(REASONS)}.")
        account, comment = access.profile(user_id), self.params.text("comment") or ""
        tweet_ids = self._tweet_ids(user_id)
        first, *_ = [
            reports.file(
                self.viewer,
                user_id=user_id,
                tweet_id=tweet_id,
                reason=REASONS[category],
                comment=comment,
                rule_ids=rule_ids,
            )
            for tweet_id in tweet_ids or [None]
        ]
        return json(
            {
                "id": str(first.id),
                "action_taken": False,
                "action_taken_at": None,
                "category": category,
                "comment": comment,
                "forwarded": False,
                "created_at": rfc3339(first.created_at),
                "status_ids": [str(tweet_id) for tweet_id in tweet_ids],
                "rule_ids": [rule["id"] for rule in first.rules] or None,
                "target_account": present.account(account),
            }
        )

    def _tweet_ids(self, user_id: int) -> list[int | None]:
        """All are looked up first, so that a bad one files nothing."""
        ids = dict.fromkeys(self.params.ids("status_ids"))
        if len(ids) > MAX_STATUSES:
            raise invalid("status_ids", f"Report at most {MAX_STATUSES} statuses at once.")
        tweets = [hydration.visible_original(self.viewer, each).tweet for each in ids]
        if any(tweet.author_id != user_id for tweet in tweets):
            raise invalid("status_ids", "Each status must be by the account that is reported.")
        return [tweet.id for tweet in tweets]
