"""The about text, the terms and the privacy policy. They are long, so they are not cached."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from community.models import Document
from community.site import markdown

Kind = Document.Kind

_DEFAULT_POLICY = Path(__file__).with_name("privacy_policy.md")
_DEFAULT_POLICY_DATE = datetime(2026, 12, 26, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Shown:
    html: str
    updated_at: datetime


def get(kind: Kind) -> Shown | None:
    found = Document.objects.filter(kind=kind).first()
    return Shown(markdown.as_html(found.text), found.updated_at) if found else None


def privacy_policy() -> Shown:
    """App stores make apps link to one. Until staff write it, it says what the software keeps."""
    return get(Kind.PRIVACY_POLICY) or Shown(
        markdown.as_html(_DEFAULT_POLICY.read_text("utf-8")), _DEFAULT_POLICY_DATE
    )
