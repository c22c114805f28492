"""Adding and removing webhooks."""

from collections.abc import Collection
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from core.errors import invalid, not_found
from core.outbound import targets
from eventfeed import reading
from eventfeed.models import Type
from integrations import keys
from integrations.models import Server, ServerKey, Webhook
from integrations.webhooks import signing
from moderation import audit
from moderation.audit import Actor, AppServer

MAX_WEBHOOKS = 10  # For each server.


def of(server: Server) -> QuerySet[Webhook]:
    return Webhook.objects.filter(key__server=server)


def add(key: ServerKey, *, url: str, types: Collection[str] = tuple(Type.values)) -> Webhook:
    """It gets the events from now on."""
    targets.check_url("url", url)
    position = reading.end()
    with keys.held(key):
        Server.objects.select_for_update(no_key=True).get(id=key.server_id)
        if of(key.server).count() >= MAX_WEBHOOKS:
            raise invalid("url", f"A server has at most {MAX_WEBHOOKS} webhooks. Delete one first.")
        webhook = Webhook.objects.create(
            key=key,
            url=url,
            types=list(dict.fromkeys(types)),
            secret=signing.new_secret(),
            position=position,
        )
        audit.record(AppServer(key.server.name), "Add webhook", describe(webhook))
    return webhook


def remove_own(server: Server, webhook_id: int) -> None:
    if (webhook := of(server).filter(id=webhook_id).first()) is None:
        raise not_found("webhook")
    remove(AppServer(server.name), webhook)


def remove(by: Actor, webhook: Webhook, reason: str = "") -> None:
    """Its deliveries that are still waiting are dropped as they fall due."""
    if isinstance(by, User):
        keys.check_superuser(by)
    with transaction.atomic():
        if not Webhook.objects.filter(id=webhook.id).delete()[0]:
            raise not_found("webhook")
        audit.record(by, "Delete webhook", describe(webhook), reason)


def describe(webhook: Webhook) -> str:
    """Without the URL's path, which may be a secret."""
    return f"Webhook {webhook.id} to {urlsplit(webhook.url).netloc}"
