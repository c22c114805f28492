"""nginx sends files from the private bucket, as it does from the disk."""

from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.ops.visitors import join, visitor
from tests.scale.test_s3 import pytestmark, server  # noqa: F401
from tests.stack import slow
from tests.stack.harness import Stack, wait_for


def test_slow_downloads_from_a_bucket_hold_no_web_thread(server):  # noqa: F811
    server.empty()
    public = ("TWITE_S3_PUBLIC_BUCKET", "TWITE_MEDIA_URL")
    env = {name: value for name, value in server.settings.items() if name not in public}
    with Stack(env=env) as stack, visitor(stack, join(stack, "ada")) as ada, ExitStack() as held:
        made = ada.post("/v1/media", files={"file": slow.noisy_png(1500)}).raise_for_status().json()
        ada.post("/v1/tweets", json={"media_ids": [made["id"]]}).raise_for_status()
        path = urlsplit(made["url"]).path
        for _ in range(100):
            assert (
                slow.answer(held.enter_context(slow.begin(stack.port, "GET", path))).status == 200
            )

        head, whole = ada.head(path, timeout=10), ada.get(path)
        assert len(whole.content) == int(head.headers["Content-Length"])
        for name in ("Content-Type", "ETag", "Cache-Control", "Access-Control-Allow-Origin"):
            assert whole.headers[name] == head.headers[name]
        assert "Signature" not in str(whole.headers)
        part = ada.get(path, headers={"Range": "bytes=5-9"})
        assert (part.status_code, part.content) == (206, whole.content[5:10])
        export = f"/v1/exports/{ada.post('/v1/exports', json={}).json()['id']}/download"
        wait_for(lambda: ada.head(export).status_code == 200)
        assert ada.get(export).content.startswith(b"PK")
        assert "could not fetch" not in stack.log("web")
