"""Which files of an X archive matter, in each of its four generations. No other is opened."""

import re
from collections import defaultdict
from dataclasses import dataclass
from posixpath import basename, dirname, join

from transfer.readers import json_stream, loose
from transfer.readers.container import MAX_DATA_BYTES, Container
from transfer.readers.items import BadArchive

_PART = r"(?:-part\d{1,5})?\.js"
_TWEETS = re.compile(rf"tweets?{_PART}|\d{{4}}_\d\d\.js")
_NOTES = re.compile(rf"note-tweet{_PART}")
_CIRCLE = re.compile(rf"twitter-circle-tweet{_PART}")
_COMMUNITY = re.compile(rf"community-tweet{_PART}")
_PROTECTION = re.compile(rf"protected-history{_PART}")
_MEDIA = re.compile(r"tweets?_media/(\d{1,19})-[^/]+")
_TWEET_FOLDER = re.compile(r"(^|/)data(/js/tweets)?$")


@dataclass(frozen=True, slots=True)
class Layout:
    tweets: list[str]
    notes: list[str]
    circle: list[str]
    community: list[str]
    protection: list[str]
    media: dict[int, list[str]]  # By the id of the tweet.
    expected: dict[str, int]  # How many tweets manifest.js says that each file has.


def find(files: Container) -> Layout | None:
    folders = {dirname(name) for name in files.members if _TWEETS.fullmatch(basename(name))}
    # The archive's own viewer has scripts under assets/.
    folders = {each for each in folders if _TWEET_FOLDER.search(each)} or folders
    if not folders:
        return None
    if len(folders) > 1:
        first, second, *_ = sorted(folders)
        raise BadArchive(f"Both {first!r} and {second!r} hold tweets. Import one at a time.")
    (folder,) = folders
    prefix = join(folder, "")
    inside = sorted(name.removeprefix(prefix) for name in files.members if name.startswith(prefix))
    tweets, notes, circle, community, protection = (
        [prefix + name for name in inside if pattern.fullmatch(name)]
        for pattern in (_TWEETS, _NOTES, _CIRCLE, _COMMUNITY, _PROTECTION)
    )
    media = defaultdict(list)
    for match in filter(None, map(_MEDIA.fullmatch, inside)):
        media[int(match[1])].append(prefix + match[0])
    files.check_data([*tweets, *notes, *circle, *community, *protection], MAX_DATA_BYTES)
    files.check_media(name for names in media.values() for name in names)
    expected = _expected(files, prefix)
    return Layout(tweets, notes, circle, community, protection, dict(media), expected)


def _expected(files: Container, prefix: str) -> dict[str, int]:
    if f"{prefix}manifest.js" not in files.members:
        return {}
    manifest = json_stream.whole(files, f"{prefix}manifest.js")
    is_partial = loose.flag(loose.at(manifest, "archiveInfo", "isPartialArchive"))
    counts = {}
    for kind in ("tweets", "tweet"):
        for listed in loose.many(loose.at(manifest, "dataTypes", kind, "files")):
            name = prefix + basename(loose.text(loose.at(listed, "fileName")))
            count = loose.number(loose.at(listed, "count"))
            if count and name not in files.members and not is_partial:
                raise BadArchive(f"It lacks {name[:200]}, which manifest.js lists.")
            if count is not None:
                counts[name] = count
    return counts
