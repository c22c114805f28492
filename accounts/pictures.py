"""The pictures of an account that has set none."""

import functools

from django.conf import settings
from django.templatetags.static import static


@functools.cache
def default_avatar_url() -> str:
    return settings.BASE_URL + static("accounts/avatar.png")


@functools.cache
def default_header_url() -> str:
    return settings.BASE_URL + static("accounts/header.png")
