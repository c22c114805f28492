"""Avatars and headers, and the pictures of an account that has set none."""

import functools

from django.conf import settings
from django.templatetags.static import static

from accounts.cache import Profile
from accounts.events import AccountDeleted
from attachments import files, removal, uses
from attachments.models import Use


def avatar_url(account: Profile) -> str:
    return files.url(account.avatar) if account.avatar else default_avatar_url()


def header_url(account: Profile) -> str:
    return files.url(account.header) if account.header else default_header_url()


def choose_avatar(user_id: int, upload_id: int | None) -> str:
    """The new value of `User.avatar`, to be saved in the same transaction."""
    picture = uses.set_picture(user_id, Use.AVATAR, upload_id)
    return picture.preview if picture else ""  # Small and still, as it goes beside every tweet.


def choose_header(user_id: int, upload_id: int | None) -> str:
    """The new value of `User.header`, to be saved in the same transaction."""
    picture = uses.set_picture(user_id, Use.HEADER, upload_id)
    return picture.file if picture else ""


def erase_uploads(event: AccountDeleted) -> AccountDeleted | None:
    """One batch of all that the account uploaded."""
    return event if removal.discard_of_owner(event.user_id) else None


@functools.cache
def default_avatar_url() -> str:
    return settings.BASE_URL + static("accounts/avatar.png")


@functools.cache
def default_header_url() -> str:
    return settings.BASE_URL + static("accounts/header.png")
