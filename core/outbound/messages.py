from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Post:
    url: str
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The receiver's answer, or why there was none."""

    seconds: float
    status: int | None = None
    # Only its start.
    body: bytes = b""
    # The seconds that a `Retry-After` header asked for.
    retry_after: int = 0
    # Without a status: a sentence that names the cause.
    error: str = ""

    @property
    def is_success(self) -> bool:
        return self.status is not None and 200 <= self.status < 300
