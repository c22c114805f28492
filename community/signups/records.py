"""What moderators see of a sign-up: its reason, and for a while its IP address."""

from datetime import timedelta

from django.db import IntegrityError
from django.db.models.functions import Now

from community.models import SignUpRecord
from community.signups import proof_of_work

ADDRESS_KEPT_FOR = timedelta(days=30)
_BATCH = 5000


def add(user_id: int, *, reason: str, agreed: bool, address: str, nonce: str) -> None:
    """In the transaction that makes the account, so that a refused sign-up spends no proof."""
    try:
        SignUpRecord.objects.create(
            user_id=user_id, reason=reason, agreed=agreed, address=address, nonce=nonce
        )
    except IntegrityError as error:
        if "proof_once" in str(error):
            raise proof_of_work.refusal("This spam check has been used. Try again.") from None
        raise


def erase_old_addresses() -> None:
    old = SignUpRecord.objects.exclude(address="").filter(created_at__lt=Now() - ADDRESS_KEPT_FOR)
    SignUpRecord.objects.filter(pk__in=old.values("pk")[:_BATCH]).update(address="")
