import os
import subprocess
import sys

import pytest
from PIL import Image

from attachments.converter import SOURCE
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


MEASURE = """
import pathlib, resource, sys
from attachments import conversion

made = conversion.run("image", "JPEG", pathlib.Path(sys.argv[1]), seconds=60)
print(made.width, made.height, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def test_a_200_megapixel_photo_is_never_in_memory_whole(tmp_path):
    Image.new("L", (16_320, 12_240), 90).save(tmp_path / SOURCE, "JPEG")
    printed = subprocess.check_output([sys.executable, "-c", MEASURE, tmp_path], cwd=ROOT)
    width, height, megabytes = map(int, printed.split())
    assert (width, height) == (4729, 3547)
    assert megabytes < 300
