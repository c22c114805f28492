import re
import subprocess
import sys
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from tests.stack.harness import ROOT
from tests.stack.observe import is_serving


@pytest.mark.parametrize("name", ["requirements.txt", "requirements-dev.txt"])
def test_requirements_are_pinned_and_name_no_addresses(name):
    lines = [line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")]
    assert lines
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+( ; .+)?", line)] == []


def test_the_pins_meet_every_declared_dependency():
    pinned = re.findall(r"^([\w.-]+)==", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        assert requirement.name in pinned
        assert version(requirement.name) in requirement.specifier


def test_a_built_wheel_runs_outside_the_checkout(new_stack, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"],
        cwd=ROOT,
        check=True,
    )
    [wheel] = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps"]
    subprocess.run([*pip, f"--target={site}", wheel], check=True)
    # The dependencies come from our own environment; Twite's code comes from the wheel.
    stack = new_stack(
        "--demo", command=("env", f"PYTHONPATH={site}", sys.executable, site / "bin" / "twite")
    )

    assert is_serving(stack.start())
    script = "import twitter; print(twitter.__file__)"
    assert stack.twite("shell", "--no-imports", "--command", script).stdout.startswith(str(site))
