"""What a site says of itself."""

from typing import Annotated, Any, Literal, cast

from django.conf import settings
from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework.request import Request

from accounts import models as accounts
from api.http.responses import json, no_content
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.view import View
from attachments import limits
from community.signups import proof_of_work
from community.site import announcements, cache
from community.site.documents import Kind
from core.times import rfc3339
from tweets.polls import definition as polls


class Rule(Struct):
    id: shapes.Id
    text: str
    hint: str


class Announcement(Struct):
    id: shapes.Id
    text: Annotated[str, Meta(description="In Markdown.")]
    html: str
    published_at: shapes.Time
    updated_at: shapes.Time
    ends_at: shapes.Time | None
    read: Annotated[bool, Meta(description="Whether the caller has dismissed it.")]


class Limits(Struct):
    tweet_length: int
    media_per_tweet: int
    image_bytes: int
    video_bytes: int
    video_seconds: int
    alt_text_length: int
    poll_options: int
    poll_option_length: int
    display_name_length: int
    bio_length: int
    profile_fields: int
    pins: int


class Site(Struct):
    name: str
    description: str
    url: shapes.Url
    logo_url: shapes.Url | None
    accent_color: Annotated[str | None, Meta(description="As #rrggbb.")]
    contact_email: str | None
    rules: list[Rule]
    about_url: shapes.Url
    terms_url: shapes.Url | None
    privacy_policy_url: shapes.Url
    announcements: list[Announcement]
    signup: Literal["open", "invite", "approval", "closed"]
    proof_of_work: Annotated[bool, Meta(description="Whether signing up needs a `proof`.")]
    limits: Limits


class Challenge(Struct):
    """A proof-of-work puzzle in ALTCHA's format, version 2."""

    parameters: dict[str, Any]
    signature: str


LIMITS = Limits(
    tweet_length=settings.MAX_TWEET_LENGTH,
    media_per_tweet=limits.MAX_PER_TWEET,
    image_bytes=limits.MAX_IMAGE_BYTES,
    video_bytes=limits.MAX_VIDEO_BYTES,
    video_seconds=limits.MAX_VIDEO_SECONDS,
    alt_text_length=limits.MAX_ALT_TEXT,
    poll_options=polls.MAX_OPTIONS,
    poll_option_length=polls.MAX_OPTION_LENGTH,
    display_name_length=accounts.MAX_DISPLAY_NAME,
    bio_length=accounts.MAX_BIO,
    profile_fields=accounts.MAX_FIELDS,
    pins=accounts.MAX_PINS,
)


class About(View):
    public = ("GET",)
    while_suspended = ("GET",)

    @operation("get_site", "This site's name, rules, announcements and limits", Site)
    def get(self, request: Request) -> HttpResponse:
        site, base = cache.current(), settings.BASE_URL
        return json(
            Site(
                name=site.name,
                description=site.description,
                url=base,
                logo_url=site.logo_url,
                accent_color=site.accent or None,
                contact_email=site.contact_email or None,
                rules=[Rule(str(rule.id), rule.text, rule.hint) for rule in site.rules],
                about_url=f"{base}/about",
                terms_url=f"{base}/terms" if Kind.TERMS in site.documents else None,
                privacy_policy_url=f"{base}/privacy-policy",
                announcements=list(map(_announcement, announcements.of(self.viewer.id, site))),
                signup=cast(Any, settings.SIGNUP),
                proof_of_work=site.proof_of_work,
                limits=LIMITS,
            )
        )


class Dismissal(View):
    @operation("dismiss_announcement", "Mark an announcement as read", None)
    def post(self, request: Request, announcement_id: int) -> HttpResponse:
        announcements.dismiss(self.viewer.id, announcement_id)
        return no_content()


class NewChallenge(View):
    public = ("GET",)

    @operation("get_challenge", "A puzzle, whose answer is a sign-up's `proof`", Challenge)
    def get(self, request: Request) -> HttpResponse:
        self.headers["Cache-Control"] = "no-store"
        return json(Challenge(**proof_of_work.challenge()))


def _announcement(shown: announcements.Shown) -> Announcement:
    own = shown.announcement
    return Announcement(
        id=str(own.id),
        text=own.text,
        html=shown.html,
        published_at=rfc3339(own.published_at),
        updated_at=rfc3339(own.updated_at),
        ends_at=rfc3339(own.ends_at) if own.ends_at else None,
        read=shown.is_read,
    )
