from outbox import Event


class VideoUploaded(Event, frozen=True):
    attachment_id: int


class TweetMediaChanged(Event, frozen=True):
    tweet_id: int


class AttachmentsDiscarded(Event, frozen=True):
    attachment_ids: tuple[int, ...]


class CopiesDue(Event, frozen=True):
    """These may have to enter or leave the public bucket."""

    attachment_ids: tuple[int, ...]


class BlurhashesDue(Event, frozen=True):
    """Uploads below this id may lack a blurhash."""

    below_id: int = 2**63 - 1
