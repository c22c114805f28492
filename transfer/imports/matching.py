"""Matching a file's accounts to local ones. Another server's names match only on request."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings

from accounts.models import User
from transfer.models import Import
from transfer.readers.items import Contact, Reason
from tweets.drafts import active_ids_by_name


def domain() -> str:
    """What follows the @ in this server's addresses."""
    return urlsplit(settings.BASE_URL).netloc.lower()


def accounts(job: Import, contacts: Sequence[Contact]) -> dict[Contact, int | Reason]:
    if not contacts:
        return {}
    active = User.objects.filter(is_active=True)
    given_ids = [contact.account_id for contact in contacts if contact.account_id]
    ids = set(active.filter(id__in=given_ids).values_list("id", flat=True))
    named = active_ids_by_name([contact.username for contact in contacts])
    here = domain()

    def match(contact: Contact) -> int | Reason:
        is_local = contact.domain in ("", here)
        found = contact.account_id if contact.account_id in ids else None
        # Two servers may share an address, as every one on 127.0.0.1 does, but not an id.
        if found is None and (job.match_names or (is_local and contact.account_id is None)):
            found = named.get(contact.username.lower())
        if found is None:
            return Reason.NOT_FOUND if is_local or job.match_names else Reason.OTHER_SERVER
        return Reason.YOURSELF if found == job.user_id else found

    return {contact: match(contact) for contact in contacts}
