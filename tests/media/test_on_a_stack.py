import httpx
from django.test.client import MULTIPART_CONTENT

from attachments import limits
from tests.media import samples
from tests.media.calls import form
from tests.stack.harness import Stack, wait_for


def test_a_video_sent_in_chunks_is_converted_served_and_removed():
    with Stack() as stack, httpx.Client(base_url=stack.url, trust_env=False, timeout=60) as http:
        account = {"username": "ada", "email": "ada@example.com", "password": "three red kites"}
        token = http.post("/v1/users", json=account).json()["token"]
        http.headers["Authorization"] = f"Bearer {token}"

        def in_chunks(*chunks):
            headers = {"Content-Type": MULTIPART_CONTENT}
            return http.post("/v1/media", content=iter(chunks), headers=headers)

        body = form(samples.video())
        media = in_chunks(body[:999], body[999:]).json()
        tweet = http.post("/v1/tweets", json={"media_ids": [media["id"]]}).json()
        path = f"/v1/tweets/{tweet['id']}"
        url = wait_for(lambda: http.get(path).json()["media"][0]["url"])
        assert http.get(url, headers={"Range": "bytes=4-7"}).content == b"ftyp"

        filler = [bytes(2**16)] * (limits.MAX_VIDEO_BYTES // 2**16 + 1)
        assert "a body of at most" in in_chunks(body[:999], *filler).json()["detail"]

        assert list((stack.data_dir / "media").rglob("*.mp4"))
        http.delete(path)
        assert http.get(url).status_code == 404
        stack.drain()
        assert not list((stack.data_dir / "media").rglob("*.*"))
