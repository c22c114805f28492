from tests.ops.faults import fault
from tests.outbox.conftest import subscriber
from tests.stack.conftest import new_stack

__all__ = ["fault", "new_stack", "subscriber"]
