import io

import pytest
from PIL import Image

from attachments import formats
from attachments.converter import FILE, PREVIEW, SOURCE, images
from tests.media.samples import SECRET


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    """Gives the test a storage of its own, and lists the files in it."""
    root = settings.MEDIA_ROOT = tmp_path / "media"
    return lambda: sorted(str(p.relative_to(root)) for p in root.rglob("*") if p.is_file())


@pytest.fixture
def convert(tmp_path):
    """Converts a picture in this process. Gives what was made, the file and its preview."""

    def run(content):
        (tmp_path / SOURCE).write_bytes(content)
        made = images.convert(tmp_path, formats.recognise(content[: formats.HEAD_BYTES]))
        results = [(tmp_path / name).read_bytes() for name in (FILE, PREVIEW)]
        assert not any(SECRET.encode() in result for result in results)
        return made, *(Image.open(io.BytesIO(result)) for result in results)

    return run
