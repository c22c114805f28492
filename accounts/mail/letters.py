"""What each letter says. None repeats what another member typed, but for a username."""

from email.headerregistry import Address
from email.utils import parseaddr
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template import Context, Engine

from accounts.mail import links
from accounts.models import Letter, State, User
from community.site import cache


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
    site = cache.current()
    context = {
        **details,
        "name": user.username if user else "",
        "link": link,
        "server": site.own_name or urlsplit(settings.BASE_URL).netloc,
        "base_url": settings.BASE_URL,
    }
    text = (
        Engine.get_default()
        .get_template(f"mail/{template}.txt")
        .render(Context(context, autoescape=False))
    )
    subject, _, body = text.partition("\n\n")
    return EmailMessage(
        subject,
        body + _signature(site),
        _sender(site),
        to=[to],
        reply_to=[site.contact_email] if site.contact_email else [],
        headers={"Auto-Submitted": "auto-generated"},
    )


def _sender(site: cache.Site) -> str:
    """Under the site's name, unless the operator has chosen another."""
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    if site.own_name and name in ("", cache.DEFAULT_NAME):
        return str(Address(site.own_name, *address.rsplit("@", 1)))
    return settings.DEFAULT_FROM_EMAIL


def _signature(site: cache.Site) -> str:
    """With the site's address, which its name has taken the place of."""
    lines = [site.own_name, site.own_name and settings.BASE_URL, site.contact_email]
    return "\n".join(["\n-- ", *filter(None, lines), ""]) if any(lines) else ""
