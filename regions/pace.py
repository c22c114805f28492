"""When the follower renews its lease, and whether renewals are quick enough to be of use."""

import math
import time

RENEW_SECONDS = 0.25
RETRY_SECONDS = 0.5
# To take effect. Any slower, and one lease would end before the next began.
PROMPT_SECONDS = 0.45


class Pace:
    def __init__(self) -> None:
        self._replacing: int | None = None  # The end of the lease that we asked to replace.
        self._first_asked_at = self._asked_at = -math.inf
        self._took: float | None = None  # Once that has happened.
        self._was_prompt = False

    def is_due(self, *, has_news: bool) -> bool:
        """With `has_news`, a write may be waiting to hear of its jobs."""
        waited = time.monotonic() - self._asked_at
        if self._took is None:
            return waited >= RETRY_SECONDS
        has_recovered = self._is_prompt and not self._was_prompt
        return has_news or has_recovered or waited >= RENEW_SECONDS

    def ask(self, replacing: int | None) -> bool:
        """Note that a renewal is being sent. True if the last one took effect promptly."""
        self._asked_at, self._was_prompt = time.monotonic(), self._is_prompt
        if replacing != self._replacing:
            self._first_asked_at = self._asked_at
        self._replacing, self._took = replacing, None
        return self._was_prompt

    def note_in_effect(self, lease_end: int) -> None:
        if self._took is None and lease_end != self._replacing:
            self._took = time.monotonic() - self._first_asked_at

    @property
    def _is_prompt(self) -> bool:
        return self._took is not None and self._took <= PROMPT_SECONDS
