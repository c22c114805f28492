from outbox import Event


class UserChanged(Event, frozen=True):
    user_id: int


class AccountDeleted(UserChanged, frozen=True):
    pass


class SweepDue(AccountDeleted, frozen=True):
    """Erase a deleted account once more, for the writes that raced its deletion."""


class EverySweepDue(Event, frozen=True):
    """Erase every deleted account once more. A migration queues it after adding an eraser."""

    after_user_id: int = 0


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
    may_hide = False


class Unfollowed(RelationshipChanged, frozen=True):
    pass


class FollowsAdded(Event, frozen=True):
    """Many at once, each as its source and target. A worker gives each an event of its own."""

    follows: tuple[tuple[int, int], ...]
    requests: tuple[tuple[int, int], ...]

    may_hide = False
