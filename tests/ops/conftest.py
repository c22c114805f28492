from tests.outbox.conftest import subscriber
from tests.stack.conftest import new_stack

__all__ = ["new_stack", "subscriber"]
