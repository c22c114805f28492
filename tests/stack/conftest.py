import pytest

from tests.stack.harness import Stack


@pytest.fixture
def new_stack():
    """Makes stacks that are not started yet, and clears them away after the test."""
    made = []

    def make(*args, **options):
        made.append(Stack(*args, **options))
        return made[-1]

    yield make
    for stack in reversed(made):
        stack.close()
