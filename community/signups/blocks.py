"""The e-mail domains, e-mail addresses and networks from which nobody may sign up.

Each entry has one spelling, its key, so a check is a look-up however long the list is.
"""

import ipaddress
import re
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from blocklist import domains
from community.models import SignUpBlock
from core.errors import Code, Problem, invalid
from core.ratelimit import addresses

Kind = SignUpBlock.Kind

# Anything wider is a slip of the keyboard, and would shut out much of the world.
_WIDEST_PREFIX = {4: 8, 6: 16}
_SUBSCRIBER_PREFIX = 64  # IPv6 callers are known only by this much.
_GMAIL = ("gmail.com", "googlemail.com")
_LIKE_A_NETWORK = re.compile(r"([0-9.*]+|[0-9a-f.]*:[0-9a-f:.]*)(/.*)?", re.IGNORECASE)
_MAX_LINE = 254


def check_email(email: str) -> None:
    mailbox = _mailbox(email)
    written = email.rpartition("@")[2]
    if SignUpBlock.objects.filter(key__in=[mailbox, *domains.named_in(written)]).exists():
        raise invalid("email", "This server does not accept this address. Use another.")


def check_network(address: str) -> None:
    """`address` is the client's, from `core.ratelimit.addresses.of`."""
    try:
        own = ipaddress.ip_network(address)
    except ValueError:  # A Unix socket has none.
        return
    around = [str(own.supernet(new_prefix=bits)) for bits in range(own.prefixlen + 1)]
    if SignUpBlock.objects.filter(key__in=around).exists():
        raise Problem(Code.SIGNUP_CLOSED, "This server is not taking sign-ups from your network.")


def entry(typed: str) -> SignUpBlock:
    """An unsaved entry, of the kind that the line looks like."""
    typed = typed.strip()
    if len(typed) > _MAX_LINE:
        raise _refused(typed, f"is longer than {_MAX_LINE} characters")
    if _LIKE_A_NETWORK.fullmatch(typed):
        return SignUpBlock(kind=Kind.NETWORK, key=_network(typed))
    name, _, host = typed.rpartition("@")
    if name in ("", "*") and (domain := domains.of_entry(host)):
        return SignUpBlock(kind=Kind.DOMAIN, key=domain)
    with suppress(ValidationError):
        validate_email(typed)
        return SignUpBlock(kind=Kind.EMAIL, key=_mailbox(typed))
    raise _refused(typed, "is not a domain, an e-mail address or an IP address")


def _mailbox(email: str) -> str:
    """The same for the usual spellings of one mailbox."""
    name, _, host = email.lower().rpartition("@")
    name, host = name.strip('"').partition("+")[0], domains.of_entry(host) or host
    return f"{name.replace('.', '')}@{_GMAIL[0]}" if host in _GMAIL else f"{name}@{host}"


def _network(typed: str) -> str:
    try:
        single = None if "/" in typed else addresses.parse(typed)
        network = ipaddress.ip_network(single or typed, strict=False)
    except ValueError:
        raise _refused(typed, "is not an IP address, or a range such as 192.0.2.0/24") from None
    if network.prefixlen < (widest := _WIDEST_PREFIX[network.version]):
        raise _refused(typed, f"is wider than /{widest}")
    return str(network.supernet(new_prefix=min(network.prefixlen, _SUBSCRIBER_PREFIX)))


def _refused(typed: str, why: str) -> Problem:
    return invalid("entries", f"“{typed[:_MAX_LINE]}” {why}.")
