"""Small account archives, shaped as Mastodon's `BackupService` writes them."""

import io
import json
import tarfile

ME = "https://old.example/users/ada"
BOB = "https://far.example/users/bob"
EVERYONE = "https://www.w3.org/ns/activitystreams#Public"
FOLLOWERS = f"{ME}/followers"
ADDRESSING = {
    "public": {"to": [EVERYONE], "cc": [FOLLOWERS]},
    "unlisted": {"to": [FOLLOWERS], "cc": [EVERYONE]},
    "followers": {"to": [FOLLOWERS], "cc": [BOB]},
    "mentioned": {"to": [BOB], "cc": []},
}


def uri(number):
    return f"{ME}/statuses/{number}"


def toot(number, html="<p>hello</p>", audience="public", **fields):
    note = {
        "id": uri(number),
        "type": "Note",
        "summary": None,
        "inReplyTo": None,
        "published": f"2022-11-07T10:00:{number % 60:02}Z",
        "url": f"https://old.example/@ada/{number}",
        "attributedTo": ME,
        **ADDRESSING[audience],
        "sensitive": False,
        "content": html,
        "attachment": [],
        "tag": [],
        **fields,
    }
    addressed = {name: note[name] for name in ("to", "cc")}
    return {
        "id": f"{uri(number)}/activity",
        "type": "Create",
        "actor": ME,
        **addressed,
        "object": note,
    }


def attachment(name, /, folder="/bucket/", **fields):
    return {"type": "Document", "url": f"{folder}{media_path(name)}", "name": None, **fields}


def media_path(name):
    return f"media_attachments/files/109/original/{name}"


def collection(*items):
    context = ["https://www.w3.org/ns/activitystreams", {"padding": "." * 2000}]
    whole = {"@context": context, "type": "OrderedCollection", "orderedItems": items}
    return json.dumps(whole, ensure_ascii=False).encode()


def actor(**fields):
    return json.dumps({"id": ME, "type": "Person", "followers": FOLLOWERS, **fields}).encode()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
