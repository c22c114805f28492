"""When an optional engine, such as OpenSearch or S3, cannot do its part."""

from core.errors import Code, Problem


class Outage(Problem):
    """A request gets a 503. A job waits and tries again, for as long as it takes."""

    def __init__(self, what: str) -> None:
        super().__init__(Code.UNAVAILABLE, f"{what} is unavailable just now.", retry_after=1)
