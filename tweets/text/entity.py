"""What extraction returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entity:
    """A span in code points. The span covers the sigil (@, # or $); `text` leaves it out."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Entities:
    """Each list is in order of appearance, with repeats. No two entities overlap."""

    mentions: list[Entity]
    hashtags: list[Entity]
    cashtags: list[Entity]
    urls: list[Entity]
