"""Making, changing and ending the one subscription that a token may have."""

import base64
from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q

from accounts.cache import Grant
from accounts.models import Token, User
from core.errors import Code, Problem, invalid, not_found
from core.outbound import targets
from push import sealing
from push.models import Policy, Subscription

MAX_PER_ACCOUNT = 20


@dataclass(frozen=True, slots=True)
class Device:
    """As a browser's `PushSubscription` gives it, with the keys in base64."""

    endpoint: str
    p256dh: str
    auth: str
    is_standard: bool


def subscribe(
    grant: Grant, token: str, device: Device, alerts: Collection[str], policy: Policy
) -> Subscription:
    """It replaces the token's last, the account's for the same endpoint, and any over the limit."""
    from push import encryption

    targets.check_url("subscription[endpoint]", device.endpoint)
    p256dh, auth = _decoded(device.p256dh), _decoded(device.auth)
    if not encryption.is_public_key(p256dh):
        raise invalid("subscription[keys][p256dh]", "Give an uncompressed P-256 key, in base64.")
    if len(auth) != 16:
        raise invalid("subscription[keys][auth]", "Give 16 bytes, in base64.")
    own = Subscription.objects.filter(token__user_id=grant.user_id)
    with transaction.atomic():
        User.objects.locked(grant.user_id)
        if not Token.objects.filter(id=grant.token_id).select_for_update(no_key=True):
            raise Problem(Code.INVALID_TOKEN, "This access token has been revoked.")
        own.filter(Q(token_id=grant.token_id) | Q(endpoint=device.endpoint)).delete()
        own.filter(id__in=own.order_by("-id")[MAX_PER_ACCOUNT - 1 :]).delete()
        return Subscription.objects.create(
            token_id=grant.token_id,
            sealed_token=sealing.seal(token),
            endpoint=device.endpoint,
            p256dh=p256dh,
            auth=auth,
            is_standard=device.is_standard,
            alerts=sorted(alerts),
            policy=policy,
        )


def of(token_id: int) -> Subscription:
    if found := Subscription.objects.filter(token_id=token_id).first():
        return found
    raise not_found("push subscription")


def change(token_id: int, alerts: Collection[str], policy: Policy) -> Subscription:
    Subscription.objects.filter(token_id=token_id).update(alerts=sorted(alerts), policy=policy)
    return of(token_id)


def unsubscribe(token_id: int) -> None:
    Subscription.objects.filter(token_id=token_id).delete()


def _decoded(key: str) -> bytes:
    """Either alphabet, padded or not. Empty if it is neither."""
    unpadded = key.strip().rstrip("=")
    try:
        return base64.b64decode(unpadded + "=" * (-len(unpadded) % 4), b"-_", validate=True)
    except ValueError:
        return b""
