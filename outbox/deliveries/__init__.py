"""Requests to users' addresses, such as pushes and webhooks: stored, sent and retried.

As a job, a request to a dead receiver would hold a worker until it timed out, and then be parked.
So deliveries have a table of their own, and a job only wakes the worker's sender.
"""

from outbox.deliveries.kinds import Kind
from outbox.deliveries.waiting import add

__all__ = ["Kind", "add"]
