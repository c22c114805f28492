"""How granian runs Twite, with or without nginx."""

from typing import Any

from granian.constants import Interfaces

from twitter import environment

# In a second region, a thread waits for each request that it passes on.
THREADS = 16 if environment.text("TWITE_REGION_PRIMARY_URL", "") else 8
LAST_REQUEST_SECONDS = 60

GRANIAN: dict[str, Any] = {
    "target": "twitter.wsgi:application",
    "interface": Interfaces.WSGI,
    "blocking_threads": THREADS,
    "blocking_threads_idle_timeout": 600,
    "respawn_failed_workers": True,
    "workers_kill_timeout": LAST_REQUEST_SECONDS,
    "websockets": False,
}
