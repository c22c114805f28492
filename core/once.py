"""A form that is sent twice acts once, and gets the same answer both times.

Django masks the CSRF token anew for each page that it renders. So two posts with the same token,
fields and cookies are one form sent twice, by a double click or a reload, and every form with a
`{% csrf_token %}` is covered. A refusal is not stored, so that sending again tries again.

An answer can hold a secret, such as an invite's code. It is encrypted under a key that only the
same request gives, and that is not stored.
"""

import base64
import contextlib
import hashlib
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar, cast

import msgspec
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.crypto import salted_hmac

from core import outages, sql
from core.models import SentForm
from core.ratelimit import addresses
from core.ratelimit.rates import RateLimit

V = TypeVar("V", bound=Callable[..., Any])

LIFETIME = timedelta(hours=24)
WAIT_SECONDS = 30
# Each takes a row, also at a view that has no limit of its own, such as a redirect.
SENT = RateLimit("sent forms", limit=1200, seconds=60)
_POLL_SECONDS = 0.05
_MASKED_TOKEN_LENGTH = 64  # A script that sends the bare cookie means each of its requests.
_FILE_HEAD_BYTES = 64 * 1024
# Repeats may hold only some of a web process's threads.
_waiting = threading.BoundedSemaphore(4)

# The view's own commit flushes the claim to disk with it, so neither waits for the disk.
_NO_FLUSH = "set_config('synchronous_commit', 'off', true) = 'off'"
_CLAIM = f"""
    INSERT INTO core_sentform (key, expires_at) SELECT %(key)s, now() + %(lifetime)s
    WHERE {_NO_FLUSH} ON CONFLICT DO NOTHING
"""
_STORE = f"UPDATE core_sentform SET answer = %(answer)s WHERE key = %(key)s AND {_NO_FLUSH}"
_RELEASE = f"DELETE FROM core_sentform WHERE key = %(key)s AND {_NO_FLUSH}"
_TOO_MANY = "Too many forms have come from your address. Reload this page in a minute."
_UNFINISHED = (
    "This form has been sent already, and has no answer yet. Reload this page in a moment. "
    "If that does not help, the server was interrupted: go back, and see whether it took effect."
)


class Answer(msgspec.Struct, array_like=True):
    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    note: str = ""


class First(NamedTuple):
    """What the first sending of a repeated form came to."""

    response: HttpResponse
    note: str


def exempt(view: V) -> V:
    """For a view that sets a state, such as a like, which doing again does not change."""
    view.is_repeatable = True  # type: ignore[attr-defined]
    return view


def if_repeated(page: Callable[[HttpRequest], HttpResponse]) -> Callable[[V], V]:
    """For a view whose answer can go stale, and which leaves a `note` with such an answer.

    A repeat then goes to `page`, which must not act, and can look at `first(request)`.
    """

    def mark(view: V) -> V:
        view.if_repeated = page  # type: ignore[attr-defined]
        return view

    return mark


def note(request: HttpRequest, text: str) -> None:
    if claim := request.META.get("twite.once"):
        claim.note = text


def first(request: HttpRequest) -> First:
    return cast(First, request.META["twite.first"])


class Middleware:
    """Listed before the session's and CSRF's, so that an answer is stored with their cookies."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._get_response(request)
        if claim := request.META.pop("twite.once", None):
            with contextlib.suppress(DatabaseError):  # This caller still gets the answer.
                claim.finish(response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "is_repeatable", False):
            return None
        try:
            if len(request.POST.get("csrfmiddlewaretoken", "")) != _MASKED_TOKEN_LENGTH:
                return None
            if settings.RATE_LIMITS and (spent := SENT.spend(addresses.of(request.META))).exceeded:
                return _plain(_TOO_MANY, 429, spent.retry_after)
            outages.check_room_for(request.method)
            claim = _Claim(request)
            earlier = claim.take_or_wait()
        except Exception as error:
            if not outages.is_outage(error):
                raise
            return None  # The view meets the same outage, and says so without losing the form.
        if earlier is None:
            request.META["twite.once"] = claim
        elif claim.note:
            request.META["twite.first"] = First(earlier, claim.note)
            return cast(HttpResponse, view.if_repeated(request))
        return earlier


class _Claim:
    def __init__(self, request: HttpRequest) -> None:
        self._form, self._cookies = _form_of(request), request.COOKIES
        self._key, self._secret = _keys(self._form, self._cookies)
        self.note = ""

    def take_or_wait(self) -> HttpResponse | None:
        """None if this request is the one to act. Otherwise, what the first was answered."""
        deadline = time.monotonic() + WAIT_SECONDS
        while not sql.execute(_CLAIM, key=self._key, lifetime=LIFETIME):
            stored = SentForm.objects.filter(key=self._key).values_list("answer", flat=True).first()
            if stored:
                answer = _unseal(bytes(stored), self._secret)
                self.note = answer.note
                return _replay(answer)
            if time.monotonic() > deadline or not _waiting.acquire(blocking=False):
                return _plain(_UNFINISHED, 503, retry_after=1)
            time.sleep(_POLL_SECONDS)
            _waiting.release()
        return None

    def finish(self, response: HttpResponseBase) -> None:
        if response.status_code >= 400 or not isinstance(response, HttpResponse):
            sql.execute(_RELEASE, key=self._key)
            return
        cookies = [each.OutputString() for each in response.cookies.values()]
        status, headers = response.status_code, dict(response.headers)
        answer = Answer(status, headers, cookies, response.content, self.note)
        sql.execute(_STORE, key=self._key, answer=_seal(answer, self._secret))
        # On a slow line, a second click can come after the answer's cookies and before its page.
        changed = {name: each.value for name, each in response.cookies.items()}
        key, secret = _keys(self._form, self._cookies | changed)
        if key != self._key and sql.execute(_CLAIM, key=key, lifetime=LIFETIME):
            sql.execute(_STORE, key=key, answer=_seal(answer, secret))


def _plain(text: str, status: int, retry_after: int) -> HttpResponse:
    headers = {"Cache-Control": "no-store", "Retry-After": str(retry_after)}
    return HttpResponse(text, "text/plain", status=status, headers=headers)


def _form_of(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            files.append((field, upload.name, upload.size, upload.read(_FILE_HEAD_BYTES)))
            upload.seek(0)
    return repr((request.get_full_path(), sorted(request.POST.lists()), files))


def _keys(form: str, cookies: dict[str, str]) -> tuple[str, bytes]:
    """The row's and the cipher's. With the cookies, so that nobody is given another's answer."""
    names = settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME, settings.MEMBER_COOKIE_NAME
    identity = repr((form, [cookies.get(name, "") for name in names]))
    secret = salted_hmac(__name__, identity, algorithm="sha256").digest()
    return hashlib.sha256(secret).hexdigest(), secret


def _seal(answer: Answer, secret: bytes) -> bytes:
    return cast(bytes, _cipher(secret).encrypt(msgspec.msgpack.encode(answer)))


def _unseal(sealed: bytes, secret: bytes) -> Answer:
    return msgspec.msgpack.decode(_cipher(secret).decrypt(sealed), type=Answer)


def _cipher(secret: bytes) -> Any:
    from cryptography.fernet import Fernet  # Only a process that gets a form loads it.

    return Fernet(base64.urlsafe_b64encode(secret))


def _replay(answer: Answer) -> HttpResponse:
    response = HttpResponse(answer.content, status=answer.status, headers=answer.headers)
    for cookie in answer.cookies:
        response.cookies.load(cookie)
    return response
