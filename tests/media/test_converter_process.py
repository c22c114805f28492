import os
import subprocess
import sys

import pytest

from tests.stack.harness import ROOT

CONFINED = """
import os
from attachments.converter.__main__ import _confine
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
_confine()
print(*os.sched_getaffinity(0), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_the_converter_is_not_kept_to_the_core_of_its_web_process():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", CONFINED], cwd=ROOT, **pipes) as child:
        cores = set(map(int, child.stdout.readline().split()))
    assert cores >= os.sched_getaffinity(0)
