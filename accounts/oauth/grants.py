"""OAuth 2's grants (RFC 6749), with PKCE (RFC 7636) and revocation (RFC 7009)."""

import base64
import hashlib
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from accounts import limits
from accounts.auth import keys, signin, tokens
from accounts.models import App, AuthorizationCode, Token, User
from accounts.oauth import redirects, registration, scopes
from core.errors import Code, Problem

CODE_LASTS = timedelta(minutes=10)
REPLAY_CAUGHT_FOR = timedelta(days=1)
MAX_STATE = 2000

_CHALLENGE = re.compile(r"[0-9A-Za-z_-]{43}")


class Refusal(Problem):
    """A problem with one of OAuth's `error` codes."""

    def __init__(self, error: str, detail: str, code: Code = Code.INVALID_INPUT) -> None:
        super().__init__(code, detail)
        self.error = error


@dataclass(frozen=True, slots=True)
class Caller:
    """A registered app and one of its redirect URIs. The browser is sent to no other."""

    app: App
    redirect_uri: str


@dataclass(frozen=True, slots=True)
class AuthorizationRequest:
    """What an app asks a person to consent to."""

    caller: Caller
    scopes: list[str]
    challenge: str


@dataclass(frozen=True, slots=True)
class Issued:
    token: str
    scopes: list[str]


def caller_of(query: Mapping[str, str]) -> Caller:
    app = registration.find(query.get("client_id", ""))
    if app is None:
        detail = "This server does not know the app. Remove the server from it, and add it again."
        raise Refusal("invalid_client", detail)
    redirect_uri = _redirect_uri(app, query.get("redirect_uri", ""))
    if not redirects.is_registered(redirect_uri, app.redirect_uris):
        raise Refusal("invalid_request", "The app has not registered this `redirect_uri`.")
    if len(query.get("state", "")) > MAX_STATE:
        raise Refusal("invalid_request", f"`state` has over {MAX_STATE:,} characters.")
    return Caller(app, redirect_uri)


def authorization_request(caller: Caller, query: Mapping[str, str]) -> AuthorizationRequest:
    if query.get("response_type") != "code":
        raise Refusal("unsupported_response_type", "`response_type` must be `code`.")
    if query.get("response_mode", "") not in ("", "query"):
        raise Refusal("invalid_request", "`response_mode` must be `query`.")
    challenge, method = query.get("code_challenge", ""), query.get("code_challenge_method")
    if (challenge or method) and method != "S256":
        raise Refusal("invalid_request", "`code_challenge_method` must be `S256`.")
    challenge = challenge.removesuffix("=")
    if method and not _CHALLENGE.fullmatch(challenge):
        raise Refusal("invalid_request", "`code_challenge` must be a SHA-256 hash in base64url.")
    names = _registered_scopes(caller.app, query.get("scope", ""))
    return AuthorizationRequest(caller, names, challenge)


def consent(requested: AuthorizationRequest, user: User) -> str:
    """A code for the app, from an account that `signin` has just let in."""
    _check_active(user)
    code = secrets.token_hex(16)  # People copy it: one line on a phone, and no dash.
    with signin.still_signed_in(user):
        AuthorizationCode.objects.create(
            digest=keys.digest(code),
            app=requested.caller.app,
            user=user,
            redirect_uri=requested.caller.redirect_uri,
            scopes=requested.scopes,
            challenge=requested.challenge,
            expires_at=timezone.now() + CODE_LASTS,
        )
    return code


def is_unused(code: str) -> bool:
    live = AuthorizationCode.objects.filter(digest=keys.digest(code), expires_at__gt=Now())
    return live.filter(token_digest="").exists()


def authenticate(client_id: str, secret: str) -> App:
    app = registration.find(client_id)
    if app is None or not secrets.compare_digest(app.secret_digest, keys.digest(secret)):
        detail = "The `client_id` is unknown, or the `client_secret` is wrong."
        raise Refusal("invalid_client", detail, Code.INVALID_CREDENTIALS)
    return app


def grant_for_code(app: App, *, code: str, redirect_uri: str, verifier: str) -> Issued:
    live = AuthorizationCode.objects.filter(app=app, expires_at__gt=Now())
    codes = live.filter(digest=keys.digest(code.strip()))
    with transaction.atomic():
        # Lock the account, so that this cannot overlap a password change or a second exchange.
        holder = User.objects.filter(id__in=codes.values("user_id"), is_active=True)
        found = codes.first() if holder.select_for_update(no_key=True).first() else None
        if found is None:
            raise Refusal("invalid_grant", "This code is unknown, expired or another app's.")
        if _redirect_uri(app, redirect_uri) != found.redirect_uri:
            raise Refusal("invalid_grant", "The code was issued for another `redirect_uri`.")
        # Both ways: a verifier for a code with no challenge means that someone removed it.
        if not secrets.compare_digest(_challenge(verifier), found.challenge):
            raise Refusal("invalid_grant", "The `code_verifier` does not fit the `code_challenge`.")
        if not found.token_digest:
            token = tokens.issue(found.user_id, scopes=found.scopes, app_id=app.id)
            codes.update(token_digest=keys.digest(token), expires_at=Now() + REPLAY_CAUGHT_FOR)
            return Issued(token, found.scopes)
        tokens.revoke_digest(found.token_digest)
    raise Refusal("invalid_grant", "This code was used before, so its token is now revoked.")


def grant_to_app(app: App, *, scope: str, address: str) -> Issued:
    """The client credentials grant: a token that belongs to no account."""
    names = _registered_scopes(app, scope)
    limits.APP_TOKENS.spend(address)
    return Issued(tokens.issue(None, scopes=names, app_id=app.id), names)


def grant_for_password(
    app: App, *, username: str, password: str, scope: str, address: str
) -> Issued:
    """For bots and terminals. It cannot carry a two-factor code."""
    names = _registered_scopes(app, scope)
    try:
        user = signin.sign_in(username=username, password=password, address=address)
        _check_active(user)
        return Issued(signin.issue_token(user, scopes=names, app_id=app.id), names)
    except signin.OtpRequired:
        detail = "This account has two-factor sign-in. Sign in through a browser."
        raise Refusal("invalid_grant", detail) from None
    except Problem as problem:
        if problem.retry_after:
            raise
        raise Refusal("invalid_grant", problem.detail) from None


def revoke(app: App, token: str) -> None:
    """Revoking an unknown token changes nothing."""
    digest = keys.digest(token)
    if not token or Token.objects.filter(digest=digest).exclude(app=app).exists():
        raise Refusal("unauthorized_client", "Give a `token` of this app's.", Code.NOT_OWNER)
    tokens.revoke_digest(digest)


def _redirect_uri(app: App, given: str) -> str:
    """An app with only one redirect URI may leave it out."""
    return given or (app.redirect_uris[0] if len(app.redirect_uris) == 1 else "")


def _registered_scopes(app: App, scope: str) -> list[str]:
    try:
        names = scopes.parse(scope, field="scope")
    except Problem as problem:
        raise Refusal("invalid_scope", problem.detail) from None
    if beyond := [name for name in names if not scopes.cover(app.scopes, name)]:
        raise Refusal("invalid_scope", f"The app did not register for `{' '.join(beyond)}`.")
    return names


def _challenge(verifier: str) -> str:
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).rstrip(b"=").decode() if verifier else ""


def _check_active(user: User) -> None:
    if not user.is_active:
        end = user.suspended_until
        until = f" until {end:%Y-%m-%d %H:%M} UTC" if end else ""
        detail = (
            f"This account is suspended{until}. See why, or appeal: {settings.BASE_URL}/notices"
        )
        raise Problem(Code.ACCOUNT_SUSPENDED, detail)
