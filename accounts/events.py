from outbox import Event


class UserChanged(Event, frozen=True):
    user_id: int


class TokenRevoked(Event, frozen=True):
    digest: str


class RelationshipChanged(Event, frozen=True):
    source_id: int
    target_id: int


class Followed(RelationshipChanged, frozen=True):
    pass


class Unfollowed(RelationshipChanged, frozen=True):
    pass
