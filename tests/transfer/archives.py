"""Small archives in X's formats, and importing them through the API."""

import io
import json
import zipfile
from datetime import datetime

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from PIL import Image

from tests.jobs import drain


def tweet(tweet_id, text="hello", at="2019-06-01 12:00:00", *, reply_to=None, **fields):
    created_at = datetime.fromisoformat(at).strftime("%a %b %d %H:%M:%S +0000 %Y")
    answers = {"in_reply_to_status_id_str": str(reply_to)} if reply_to else {}
    own = {"id_str": str(tweet_id), "full_text": text, "created_at": created_at}
    return own | answers | fields


def script(variable, records):
    return f"{variable} = {json.dumps(records, indent=2)}".encode()


def tweets_js(*tweets, variable="window.YTD.tweets.part0"):
    return script(variable, [{"tweet": each} for each in tweets])


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def archive(*tweets, files=None):
    return zipped({"data/tweets.js": tweets_js(*tweets), **(files or {})})


def media(name, kind="photo", **fields):
    return {
        "type": kind,
        "url": "https://t.co/pic",
        "expanded_url": "https://twitter.com/ada/status/1/photo/1",
        "media_url_https": f"https://pbs.twimg.com/media/{name}",
        **fields,
    }


def picture(width=8, colour="red"):
    buffer = io.BytesIO()
    Image.new("RGB", (width, 6), colour).save(buffer, "PNG")
    return buffer.getvalue()


def send_file(person, path, content, status, **fields):
    body = encode_multipart(BOUNDARY, {"file": SimpleUploadedFile("upload", content), **fields})
    return person.post(path, body, headers={"Content-Type": MULTIPART_CONTENT}, status=status)


def start(person, content, *, status=202, **fields):
    return send_file(person, "/v1/imports", content, status, **fields)


def finish(person, job):
    drain()
    return person.get(f"/v1/imports/{job['id']}")


def bring(person, content, **fields):
    """Import to the end, which must be a good one."""
    job = finish(person, start(person, content, **fields))
    assert (job["state"], job["error"]) == ("done", None)
    return job


def undo(person, job):
    job = finish(person, person.delete(f"/v1/imports/{job['id']}", status=202))
    assert job["state"] == "undone"


def take(person, **body):
    """Export, and download the file."""
    job = person.post("/v1/exports", body, status=202)
    drain()
    return person.http.get(f"/v1/exports/{job['id']}/download").getvalue()


def imported(job):
    return {kind: count for kind, count in job["imported"].items() if count}


def skipped(job):
    return {(each["kind"], each["reason"]): each["count"] for each in job["skipped"]}


def timeline(person):
    """Oldest first."""
    return person.all(f"/v1/timeline/user/{person.id}", limit=100)[::-1]


def texts(person):
    return [each["text"] for each in timeline(person)]


def lost(job):
    return {each["what"]: each["count"] for each in job["lost"]}
