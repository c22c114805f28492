"""Clearing one part of a profile. An undo puts it back from the evidence, if nothing is newer."""

import contextlib

from django.db import transaction

import outbox
from accounts import pictures, users
from accounts.models import State, User
from attachments import files, uploads
from core import releases
from core.errors import Code, Problem
from moderation.events import PictureReinstated
from moderation.models import Action, Case, Evidence, Kind

PARTS: dict[Kind, str] = {
    Kind.CLEAR_AVATAR: "avatar",
    Kind.CLEAR_HEADER: "header",
    Kind.CLEAR_BIO: "bio",
}
_CHOOSE = {"avatar": pictures.choose_avatar, "header": pictures.choose_header}


def check(kind: Kind, case: Case, account: User) -> None:
    if case.tweet_id:
        raise Problem(Code.WRONG_STATE, "This is a tweet. Do that on the account's page.")
    if not getattr(account, part := PARTS[kind]):
        raise Problem(Code.WRONG_STATE, f"This account has no {part} to clear.")


def apply(action: Action, account: User) -> None:
    """After the action has been taken or undone. The caller holds the account's lock."""
    part = PARTS[Kind(action.kind)]
    if not action.undone_at:
        releases.require(2)  # Release 1 fails on a notice whose kind it does not know.
        users.update(account.id, **{part: "" if part == "bio" else _CHOOSE[part](account.id, None)})
    elif part != "bio":
        outbox.emit(PictureReinstated(action_id=action.id))
    elif not account.bio and (copy := Evidence.objects.filter(id=action.evidence_id or 0).first()):
        users.update(account.id, bio=copy.content["bio"])


def restore_picture(event: PictureReinstated) -> None:
    """The file was deleted, so the copy is uploaded anew."""
    action = Action.objects.select_related("case").get(id=event.action_id)
    part, user_id = PARTS[Kind(action.kind)], action.case.account_id
    lacking = User.objects.filter(id=user_id, **{part: ""}).exclude(state=State.DELETED)
    evidence = Evidence.objects.filter(id=action.evidence_id or 0).first()
    copies = [each for each in (evidence and evidence.files) or () if each.get("use") == part]
    if not (copies and lacking.exists()):
        return
    with contextlib.suppress(FileNotFoundError), files.open_file(copies[0]["name"]) as content:
        upload = uploads.store(user_id, content, alt_text=copies[0]["alt_text"])
        with transaction.atomic():
            if lacking.select_for_update(no_key=True).first():
                users.update(user_id, **{part: _CHOOSE[part](user_id, upload.id)})
