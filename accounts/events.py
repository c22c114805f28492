from outbox import Event


class UserChanged(Event, frozen=True):
    user_id: int


class AccountDeleted(UserChanged, frozen=True):
    """Comes twice, some minutes apart, so that writes which raced the deletion are erased too."""


class StandingChanged(Event, frozen=True):
    """Suspended or reinstated."""

    user_id: int
    after_upload_id: int = 0  # How far the review of its files has got.


class ConnectionsErased(Event, frozen=True):
    """These accounts have lost a follow, request, block or mute to a deleted one."""

    user_ids: tuple[int, ...]


class TokenRevoked(Event, frozen=True):
    digests: tuple[str, ...]


class MailDue(Event, frozen=True):
    pass


class RelationshipChanged(Event, frozen=True):
    source_id: int
    target_id: int


class Followed(RelationshipChanged, frozen=True):
    pass


class Unfollowed(RelationshipChanged, frozen=True):
    pass
