"""Site-wide switches, for a feature that must cost nothing while it is off.

Every process learns them as it reads the cache's generation, so asking takes no query.
"""

import time

from core.cache import generation
from core.models import Switch


def may_be_on(name: str) -> bool:
    """True also if this process has not looked lately. Use `is_on_sql` to be exact."""
    known = generation.known_switches()
    return known is None or name in known


def is_on_sql(name: str) -> str:
    return f"EXISTS (SELECT FROM core_switch WHERE name = '{name}')"


def turn_on(name: str) -> bool:
    """False if it was on already. Other processes may miss it until `wait_until_known`."""
    return Switch.objects.get_or_create(name=name)[1]


def turn_off(name: str) -> None:
    Switch.objects.filter(name=name).delete()


def wait_until_known() -> None:
    """Call this after the commit."""
    time.sleep(generation.TRUST_SECONDS)
