from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from core.outbound.messages import Outcome, Post
from outbox.models import Delivery


@dataclass(frozen=True, slots=True)
class Kind:
    """One use of deliveries. `twitter/subscriptions.py` lists them."""

    # Stored with each delivery, so it never changes.
    name: str
    # Called before each attempt, so it reads the present state. None drops the delivery.
    build: Callable[[Delivery], Post | None]
    # Called after each attempt, in the transaction that ends or postpones the delivery.
    # It returns whether the delivery is finished.
    settle: Callable[[Delivery, Outcome], bool]
    give_up_after: timedelta
    # Requests that a sender may have open to one receiver.
    at_once: int
