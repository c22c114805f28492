"""A member's round with a client from openapi-python-client, which `test_first_steps` generates."""

import io
import sys
import time
import zipfile
from pathlib import Path

from twite_client import AuthenticatedClient, Client, models
from twite_client.api.exports import download_export, get_export, start_export
from twite_client.api.media import upload_media
from twite_client.api.notifications import list_notifications
from twite_client.api.timeline import home_timeline
from twite_client.api.tokens import sign_in
from twite_client.api.tweets import delete_tweet, get_tweet, like, post_tweet, vote
from twite_client.api.users import follow, sign_up
from twite_client.types import File

URL, PICTURE = sys.argv[1:]
PASSWORD = "a long walk by the canal"


def join(name):
    stranger = Client(URL, raise_on_unexpected_status=True)
    account = models.SignUpRequest(name, f"{name}@example.org", PASSWORD)
    user = sign_up.sync(client=stranger, body=account).user
    token = sign_in.sync(client=stranger, body=models.SignInRequest(name, PASSWORD)).token
    return user, AuthenticatedClient(URL, token=token, raise_on_unexpected_status=True)


def eventually(read):
    while not (found := read()):  # The test has the time limit.
        time.sleep(0.1)
    return found


def exported(client, **options):
    export_id = start_export.sync(client=client, body=models.NewExportRequest(**options)).id
    eventually(lambda: get_export.sync(export_id, client=client).state == "done")
    return download_export.sync(export_id, client=client).payload.read()


(heron, as_heron), (_, as_otter) = join("heron"), join("otter")
assert follow.sync(heron.id, client=as_otter).following

picture = File(io.BytesIO(Path(PICTURE).read_bytes()), "weir.jpg", "image/jpeg")
media = upload_media.sync(client=as_heron, body=models.NewMediaRequest(picture, alt_text="A weir"))
draft = models.NewTweetRequest(text="At the weir, @otter", media_ids=[media.id])
tweet = post_tweet.sync(client=as_heron, body=draft)
(shown,) = eventually(lambda: home_timeline.sync(client=as_otter).data)
assert (shown.id, shown.media[0].alt_text) == (tweet.id, "A weir")
assert like.sync(tweet.id, client=as_otter).liked
assert eventually(lambda: list_notifications.sync(client=as_otter).data)[0].tweet.id == tweet.id

poll = models.NewPollRequest(["Fish", "Frogs"], expires_in=600)
asked = post_tweet.sync(
    client=as_heron, body=models.NewTweetRequest(quote_of=tweet.id, text="?", poll=poll)
)
assert vote.sync(asked.id, client=as_otter, body=models.NewVoteRequest([1])).poll.own_votes == [1]

with zipfile.ZipFile(io.BytesIO(exported(as_heron))) as archive:
    assert any(b"At the weir" in archive.read(name) for name in archive.namelist())
assert b"heron" in exported(as_otter, list_=models.NewExportRequestListType1.FOLLOWS)

assert delete_tweet.sync_detailed(tweet.id, client=as_heron).status_code == 204
assert get_tweet.sync(tweet.id, client=as_otter).code == "not_found"
