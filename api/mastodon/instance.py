"""What apps read to learn which server this is, and its limits."""

import functools
from importlib import metadata
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from accounts.models import (
    MAX_BIO,
    MAX_DISPLAY_NAME,
    MAX_FEATURED_TAGS,
    MAX_FIELD_LENGTH,
    MAX_FIELDS,
    MAX_PINS,
    User,
)
from accounts.pictures import default_header_url
from api.mastodon.accounts import domain
from api.mastodon.answers import json
from api.mastodon.site import rules
from api.mastodon.view import OpenView
from attachments import limits
from community.site import cache
from community.site.documents import Kind
from core import tables
from push import vapid
from tweets import text
from tweets.polls import definition as polls
from tweets.store import stats

# Apps turn features on by these. Raise them only when all that apps then assume works.
MASTODON_VERSION, API_VERSION = "4.5.0", 7
EXACT_UP_TO = 20_000  # Larger counts are estimates, so that they are never slow.
MIME_TYPES = (
    *(f"image/{name}" for name in ("jpeg", "png", "webp", "gif", "avif", "heic", "heif")),
    *(f"video/{name}" for name in ("mp4", "quicktime", "webm")),
)
_TIMELINES = {
    "live_feeds": {"local": "public", "remote": "public"},
    "hashtag_feeds": {"local": "public", "remote": "public"},
    "trending_link_feeds": {"local": "disabled", "remote": "disabled"},
}


class InstanceV1(OpenView):
    def get(self, request: Request) -> HttpResponse:
        site = cache.current()
        users = tables.count(User.objects.filter(is_active=True), EXACT_UP_TO)
        counts = {"user_count": users, "status_count": stats.count(EXACT_UP_TO)}
        return json(
            _common_fields(site)
            | {
                "uri": domain(),
                "short_description": site.description,
                "email": site.contact_email,
                "urls": {"streaming_api": _streaming_url()},
                "stats": counts | {"domain_count": 0},
                "thumbnail": site.picture_url or default_header_url(),
                "registrations": takes_sign_ups(),
                "approval_required": settings.SIGNUP == "approval",
                "invites_enabled": False,  # Only operators make them.
                "configuration": _configuration(),
                "max_toot_chars": settings.MAX_TWEET_LENGTH,  # Where older apps look.
                "contact_account": None,
            }
        )


class InstanceV2(OpenView):
    def get(self, request: Request) -> HttpResponse:
        site, base = cache.current(), settings.BASE_URL
        urls = {
            **dict.fromkeys(["streaming", "streaming_api"], _streaming_url()),
            "about": f"{base}/about",
            "privacy_policy": f"{base}/privacy-policy",
            "terms_of_service": f"{base}/terms" if Kind.TERMS in site.documents else None,
        }
        return json(
            _common_fields(site)
            | {
                "domain": domain(),
                "api_versions": {"mastodon": API_VERSION},
                "icon": [],
                "source_url": settings.BASE_URL,
                "usage": {"users": {"active_month": stats.count_recent_authors(EXACT_UP_TO)}},
                "thumbnail": {"url": site.picture_url or default_header_url()},
                "configuration": _configuration()
                | {"urls": urls, "translation": {"enabled": False}, "timelines_access": _TIMELINES}
                | {"vapid": {"public_key": vapid.public_key()}},
                "registrations": {
                    "enabled": takes_sign_ups(),
                    "approval_required": settings.SIGNUP == "approval",
                    "reason_required": settings.SIGNUP == "approval",
                    "message": None,
                    # Apps cannot do the proof of work, so they send people here.
                    "url": f"{base}/auth/sign_up" if site.proof_of_work else None,
                },
                "contact": {"email": site.contact_email, "account": None},
            }
        )


def _common_fields(site: cache.Site) -> dict[str, Any]:
    return {
        "title": site.name,
        "description": site.description,
        "version": f"{MASTODON_VERSION} (compatible; Twite {release()})",
        "languages": ["en"],
        "rules": rules(site),
    }


def _configuration() -> dict[str, Any]:
    return {
        "accounts": {
            "max_featured_tags": MAX_FEATURED_TAGS,
            "max_pinned_statuses": MAX_PINS,
            "max_display_name_length": MAX_DISPLAY_NAME,
            "max_note_length": MAX_BIO,
            "max_profile_fields": MAX_FIELDS,
            "profile_field_name_limit": MAX_FIELD_LENGTH,
            "profile_field_value_limit": MAX_FIELD_LENGTH,
        },
        "statuses": {
            "max_characters": settings.MAX_TWEET_LENGTH,
            "max_media_attachments": limits.MAX_PER_TWEET,
            "characters_reserved_per_url": text.weighted_length("https://example.com"),
        },
        "media_attachments": {
            "supported_mime_types": MIME_TYPES,
            "description_limit": limits.MAX_ALT_TEXT,
            "image_size_limit": limits.MAX_IMAGE_BYTES,
            "image_matrix_limit": limits.MAX_IMAGE_PIXELS,
            "video_size_limit": limits.MAX_VIDEO_BYTES,
            "video_matrix_limit": limits.MAX_VIDEO_PIXELS,
            "video_frame_rate_limit": 60,
        },
        "polls": {
            "max_options": polls.MAX_OPTIONS,
            "max_characters_per_option": polls.MAX_OPTION_LENGTH,
            "min_expiration": polls.MIN_SECONDS,
            "max_expiration": polls.MAX_SECONDS,
        },
    }


def takes_sign_ups() -> bool:
    return settings.SIGNUP in ("open", "approval")


def _streaming_url() -> str:
    """Apps add `/api/v1/streaming`."""
    return "ws" + settings.BASE_URL.removeprefix("http")


@functools.cache
def release() -> str:
    try:
        return metadata.version("twite")
    except metadata.PackageNotFoundError:
        return "unreleased"
