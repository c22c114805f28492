import os
import subprocess
import sys

import pytest

from tests.stack.harness import ROOT

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")

CONVERT = """
import os, subprocess
from attachments import conversion

class Watched(subprocess.Popen):
    def wait(self, timeout=None):
        if self.returncode is None:
            os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
            print(*os.sched_getaffinity(self.pid))
        return super().wait(timeout)

subprocess.Popen = Watched
with conversion.scratch_folder() as folder:
    conversion.run("image", "PNG", folder, seconds=30)
"""


def cores_of_a_converter(prelude):
    command = [sys.executable, "-c", f"{prelude}\n{CONVERT}"]
    return set(map(int, subprocess.check_output(command, cwd=ROOT, timeout=60).split()))


def test_the_converter_is_not_kept_to_the_core_of_its_web_process():
    allowed = os.sched_getaffinity(0)
    pinned = f"from core import cores; cores.keep_to_share(0, {len(allowed)})"
    assert cores_of_a_converter(pinned) == allowed


def test_the_converter_keeps_to_the_cores_that_twite_was_given():
    given = {max(os.sched_getaffinity(0))}
    assert cores_of_a_converter(f"import os; os.sched_setaffinity(0, {given})") == given
