import pytest

from accounts import standing
from pages import media as view
from tests.media.calls import fetch, statuses, upload


@pytest.fixture
def url(ada):
    return upload(ada)["url"]


def test_ranges(url, monkeypatch):
    monkeypatch.setattr(view, "_CHUNK_BYTES", 7)
    whole = fetch(url).getvalue()
    size = len(whole)
    parts = {"0-0": (0, 1), "5-24": (5, 25), "9-": (9, size), "-10": (size - 10, size)}
    for asked, (start, stop) in (parts | {"3-999999": (3, size), "-999999": (0, size)}).items():
        part = fetch(url, Range=f"bytes={asked}")
        assert (part.status_code, part.getvalue()) == (206, whole[start:stop])
        assert part["Content-Range"] == f"bytes {start}-{stop - 1}/{size}"
        assert part["Content-Length"] == str(stop - start)
    for asked in (f"bytes={size}-", "bytes=-0", f"bytes={'9' * 19}-"):
        refused = fetch(url, Range=asked)
        assert (refused.status_code, refused["Content-Range"]) == (416, f"bytes */{size}")
    for asked in ("bytes=5-1", "bytes=0-1,4-5", "bytes=-", "lines=1-2", f"bytes={'9' * 5000}-"):
        ignored = fetch(url, Range=asked)
        assert (ignored.status_code, ignored.getvalue()) == (200, whole)


def test_headers_and_conditions(url):
    head = fetch(url, "HEAD")
    assert (head["Content-Type"], head["X-Content-Type-Options"]) == ("image/jpeg", "nosniff")
    assert "sandbox" in head["Content-Security-Policy"]
    assert head["Access-Control-Allow-Origin"] == "*"
    assert head["Cache-Control"].startswith("max-age=60,")
    assert fetch(url, **{"If-None-Match": head["ETag"]}).status_code == 304
    for tag, status in ((head["ETag"], 206), ('"other"', 200)):
        assert fetch(url, "HEAD", Range="bytes=0-1", **{"If-Range": tag}).status_code == status
    assert fetch(url, "POST").status_code == 405


@pytest.mark.parametrize("name", ["../notes.txt", "%00", f"00/{'0' * 32}.jpg", "00"])
def test_only_uploads_are_served(servers, tmp_path, name):
    (tmp_path / "notes.txt").write_text("beside the storage")
    assert fetch(f"/media/{name}").status_code == 404


def test_suspension_withdraws_files_at_once_and_protection_does_not(ada):
    posted, avatar = upload(ada), upload(ada)
    ada.tweet(media_ids=[posted["id"]])
    ada.edit(avatar_id=avatar["id"], protected=True)
    assert statuses(posted) + statuses(avatar) == [200] * 4
    etag = fetch(posted["url"], "HEAD")["ETag"]
    standing.suspend(int(ada.id))
    assert statuses(posted) + statuses(avatar) == [404] * 4
    assert fetch(posted["url"], **{"If-None-Match": etag}).status_code == 404
    standing.reinstate(int(ada.id))
    assert statuses(posted) + statuses(avatar) == [200] * 4
