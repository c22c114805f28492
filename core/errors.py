"""Every way in which Twite refuses a request."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum


class Code(Enum):
    """The stable `code` of an error, with its HTTP status."""

    MALFORMED_REQUEST = "malformed_request", 400
    INVALID_INPUT = "invalid_input", 400
    INVALID_ID = "invalid_id", 400
    INVALID_CURSOR = "invalid_cursor", 400
    SELF_TARGET = "self_target", 400
    INVALID_LINK = "invalid_link", 400
    TOKEN_REQUIRED = "token_required", 401
    INVALID_TOKEN = "invalid_token", 401
    INVALID_CREDENTIALS = "invalid_credentials", 401
    OTP_REQUIRED = "otp_required", 401
    INVALID_OTP = "invalid_otp", 401
    WRONG_PASSWORD = "wrong_password", 403
    WRONG_OTP = "wrong_otp", 403
    ACCOUNT_UNCONFIRMED = "account_unconfirmed", 403
    ACCOUNT_PENDING = "account_pending", 403
    ACCOUNT_SUSPENDED = "account_suspended", 403
    INSUFFICIENT_SCOPE = "insufficient_scope", 403
    SIGNUP_CLOSED = "signup_closed", 403
    INVITE_REQUIRED = "invite_required", 403
    INVALID_INVITE = "invalid_invite", 403
    FOLLOW_LIMIT = "follow_limit", 403
    MUTE_LIMIT = "mute_limit", 403
    RENAME_LIMIT = "rename_limit", 403
    NOT_OWNER = "not_owner", 403
    BLOCKED = "blocked", 403
    PROTECTED = "protected", 403
    NOT_FOUND = "not_found", 404
    METHOD_NOT_ALLOWED = "method_not_allowed", 405
    USERNAME_TAKEN = "username_taken", 409
    EMAIL_TAKEN = "email_taken", 409
    IDEMPOTENCY_CONFLICT = "idempotency_conflict", 409
    WRONG_STATE = "wrong_state", 409
    CURSOR_EXPIRED = "cursor_expired", 410
    TOO_LARGE = "too_large", 413
    UNSUPPORTED_MEDIA_TYPE = "unsupported_media_type", 415
    RATE_LIMITED = "rate_limited", 429
    INTERNAL_ERROR = "internal_error", 500
    UNAVAILABLE = "unavailable", 503

    def __init__(self, slug: str, status: int) -> None:
        self.slug = slug
        self.status = status


class Problem(Exception):
    """A refusal whose `detail` tells the caller the cause."""

    def __init__(
        self,
        code: Code,
        detail: str,
        *,
        errors: Mapping[str, Sequence[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.errors = errors
        self.retry_after = retry_after


class TransientError(Exception):
    """The same work should succeed later, with nothing changed. See `core.outages`."""


class Unavailable(Problem, TransientError):
    pass


def invalid(field: str, *reasons: str, code: Code = Code.INVALID_INPUT) -> Problem:
    return Problem(code, f"{field}: {' '.join(reasons)}", errors={field: reasons})


def not_found(what: str, *, field: str = "") -> Problem:
    """Absent and hidden things get the same answer. `field` is where the body had the id."""
    detail = f"There is no such {what}, or it is hidden from you."
    return invalid(field, detail, code=Code.NOT_FOUND) if field else Problem(Code.NOT_FOUND, detail)


@contextmanager
def naming(field: str) -> Iterator[None]:
    """Say which field's id was not found. A bare 404 reads as if the route were wrong."""
    try:
        yield
    except Problem as problem:
        if problem.code is not Code.NOT_FOUND:
            raise
        raise invalid(field, problem.detail, code=problem.code) from None


def unavailable(detail: str) -> Problem:
    return Unavailable(Code.UNAVAILABLE, detail, retry_after=1)
