"""How many streams may be open in this process."""

import resource
import threading
from collections import Counter

from django.conf import settings

from core.errors import Code, Problem

FOR_AN_ACCOUNT = 32
FOR_AN_ADDRESS = 300
# Each takes two of nginx's connections, and must leave it enough for other requests.
IN_ALL = 12_000
_SPARE_FILES = 200
_RETRY_SECONDS = 15

Place = tuple[int, str]  # An account and an address.


class Places:
    def __init__(self) -> None:
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        is_unlimited = files == resource.RLIM_INFINITY
        self.most = IN_ALL if is_unlimited else min(IN_ALL, files - _SPARE_FILES)
        self.taken = 0
        self._lock = threading.Lock()
        self._held: Counter[int | str] = Counter()

    def take(self, place: Place) -> None:
        limits: list[tuple[int | str, int, str]] = [
            (place[0], FOR_AN_ACCOUNT, "account"),
            (place[1], FOR_AN_ADDRESS, "address"),
        ]
        with self._lock:
            for holder, limit, what in limits if settings.RATE_LIMITS else ():
                if self._held[holder] >= limit:
                    detail = f"One {what} can have at most {limit} streams open. Close one first."
                    raise Problem(Code.RATE_LIMITED, detail, retry_after=_RETRY_SECONDS)
            if self.taken >= self.most:
                detail = "This server has as many streams open as it can. Try again later."
                raise Problem(Code.UNAVAILABLE, detail, retry_after=_RETRY_SECONDS)
            self.taken += 1
            self._held.update(place)

    def give_back(self, place: Place) -> None:
        with self._lock:
            self.taken -= 1
            self._held.subtract(place)
            for holder in place:
                if not self._held[holder]:
                    del self._held[holder]
