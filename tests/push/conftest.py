import subprocess
from pathlib import Path

import pytest

from tests import npm
from tests.push.devices import Device, Phone


@pytest.fixture(scope="session")
def device():
    with subprocess.Popen(
        ["node", Path(__file__).with_name("device.cjs")],
        env=npm.environment("http_ece", "1.2.1"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Device(process)


@pytest.fixture
def new_phone(ada, device, receiver):
    return lambda path: Phone(ada, path, device, receiver)


@pytest.fixture
def phone(new_phone):
    """Ada's."""
    return new_phone("/phone")
