import logging
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="-")


def add_request_id(record: logging.LogRecord) -> bool:
    """A logging filter that lets formats use `request_id`."""
    record.request_id = request_id.get()
    return True
