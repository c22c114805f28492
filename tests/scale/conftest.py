from tests.ops.faults import fault
from tests.scale.opensearch import opensearch, opensearch_engine
from tests.stack.conftest import new_stack

__all__ = ["fault", "new_stack", "opensearch", "opensearch_engine"]
