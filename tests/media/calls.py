import io
from urllib.parse import urlsplit

import django.test
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.media import samples


def form(content, name="upload.bin", **fields):
    file = io.BytesIO(content)
    file.name = name
    return encode_multipart(BOUNDARY, {"file": file, **fields})


def send(who, body, *, status, content_type=MULTIPART_CONTENT):
    return who.post("/v1/media", body, status=status, headers={"Content-Type": content_type})


def upload(who, content=None, *, status=201, **fields):
    return send(who, form(samples.photo() if content is None else content, **fields), status=status)


def fetch(url, method="GET", **headers):
    """As a browser asks for a file: with no token."""
    return django.test.Client().generic(method, urlsplit(url).path, headers=headers)


def statuses(media):
    return [fetch(media[each], "HEAD").status_code for each in ("url", "preview_url")]
