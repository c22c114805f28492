"""What each letter says. None repeats what another member typed, but for a username."""

from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from accounts.mail import links
from accounts.models import Letter, State, User


def compose(letter: Letter) -> EmailMessage | None:
    """The message, with a fresh link if it has one. None if there is nothing to say any more."""
    kind, user, to = Letter.Kind(letter.kind), letter.user, letter.address
    holder = User.objects.with_email(to).first()
    if kind == Letter.Kind.RESET:
        unconfirmed = User.objects.filter(state=State.UNCONFIRMED, unconfirmed_email__iexact=to)
        if (owner := holder or unconfirmed.order_by("id").last()) is None:
            return None
        to = owner.email or owner.unconfirmed_email
        return _message(kind, to, owner, links.issue(kind, owner, to))
    if kind == Letter.Kind.CONFIRM:
        if user is None or user.unconfirmed_email != to:
            return None
        if holder and holder != user:
            return _message("address_in_use", holder.email, holder)
        return _message(kind, to, user, links.issue(kind, user, to))
    return _message(kind, to, user, **letter.details)


def _message(
    template: str, to: str, user: User | None, link: str = "", **details: str
) -> EmailMessage:
    context = {
        **details,
        "name": user.username if user else "",
        "link": link,
        "server": urlsplit(settings.BASE_URL).netloc,
        "base_url": settings.BASE_URL,
    }
    subject, _, body = render_to_string(f"mail/{template}.txt", context).partition("\n\n")
    return EmailMessage(subject, body, to=[to], headers={"Auto-Submitted": "auto-generated"})
