"""Django's settings. What an operator may change is in the environment: see docs/running.md."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from core import logs
from twitter import engines, environment, tls
from twitter.stack import locations

BASE_URL = (
    environment.url("TWITE_BASE_URL", ["https", "http"]).rstrip("/") or "http://127.0.0.1:8000"
)
CELEBRITY_THRESHOLD = environment.positive_number("TWITE_CELEBRITY_THRESHOLD", 10_000)
MAX_TWEET_LENGTH = environment.positive_number("TWITE_MAX_TWEET_LENGTH", 280, most=5_000)
RATE_LIMITS = environment.choice("TWITE_RATE_LIMITS", ["on", "off"]) == "on"
# The rates of posting, following and uploading. A name of its own, so that tests can lift them.
ACTION_LIMITS = RATE_LIMITS
FOLLOW_LIMIT = environment.positive_number("TWITE_FOLLOW_LIMIT", 5000)
PROCESS_CACHE_MB = environment.positive_number("TWITE_PROCESS_CACHE_MB", 64, least=0)
SIGNUP = environment.choice("TWITE_SIGNUP", ["open", "invite", "approval", "closed"])
TRUSTED_PROXIES = environment.networks("TWITE_TRUSTED_PROXIES")
PRIVATE_TARGETS = environment.networks("TWITE_PRIVATE_TARGETS")
# Commands can do with a throw-away key. The web server insists on a real one.
SECRET_KEY = environment.text("TWITE_SECRET_KEY", secrets.token_urlsafe(50))

# The three servers have no defaults: a guess could land in another program's data.
REDIS_URL = tls.explicit("REDIS_URL", environment.url("REDIS_URL", ["redis", "rediss", "unix"]))
REDIS_CLUSTER = environment.addresses("TWITE_REDIS_CLUSTER")
CELERY_BROKER_URL = tls.explicit(
    "CELERY_BROKER_URL", environment.url("CELERY_BROKER_URL", ["redis", "rediss", "amqp", "amqps"])
)
DATABASES: dict[str, dict[str, Any]] = {}
if _database := engines.primary():
    DATABASES["default"] = _database
    _database.update(CONN_MAX_AGE=None, CONN_HEALTH_CHECKS=True)
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True  # PgBouncer would lose them.
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LEASE_DATABASE = engines.lease_database()
REPLICAS = engines.replicas()
REGION, REGION_PRIMARY_URL, REGION_PRIMARY_DATABASE = engines.region()
IS_SECOND_REGION = bool(REGION_PRIMARY_URL)
OPENSEARCH_URL = environment.url("TWITE_OPENSEARCH_URL", ["https", "http"])
OPENSEARCH_ALIAS = engines.opensearch_alias()
SEARCH_ENGINE = engines.search_engine()

INSTALLED_APPS = [
    # Without discovery: the apps' own admin pages would go round the services.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "corsheaders",
    "django_htmx",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "core",
    "idgen",
    "outbox",
    "eventfeed",
    "blocklist",
    "attachments",
    "accounts",
    "accounts.preferences",
    "tweets",
    "timelines",
    "search",
    "notifications",
    "community",
    "push",
    "sso",
    "moderation",
    "transfer",
    "integrations",
    "pages",
    "twitter",
    "django.contrib.auth",  # After `moderation`, whose commands of the same names must win.
]
SUBSCRIPTIONS = "twitter.subscriptions.SUBSCRIPTIONS"

# HTTP

ROOT_URLCONF = "twitter.urls"
# No link is ever built from the Host header, so any name may lead here.
ALLOWED_HOSTS = ["*"]
MIDDLEWARE = [
    "api.http.middleware.identify_request",
    "api.http.proxies.believe_trusted_proxies",
    "regions.receiving.receive_from_regions",
    "django.middleware.security.SecurityMiddleware",
    "api.http.middleware.allow_other_origins",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "api.http.middleware.ignore_trailing_slash",
    "regions.passing_on.Middleware",
    "api.http.middleware.skip_browser_middleware",
    # From here on, only for pages.
    "core.once.Middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "pages.frame.context",
                "pages.community.context.site",
            ]
        },
    }
]
DATA_DIR = locations.data_dir()
OWN_POSTGRES_DIR = DATA_DIR / "postgres"
MEDIA_ROOT = DATA_DIR / "media"
MEDIA_URL = engines.media_url(BASE_URL)
STORAGES = engines.storages()
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

_base = urlsplit(BASE_URL)
CSRF_FAILURE_VIEW = "pages.frame.stale_form"
CSRF_TRUSTED_ORIGINS = [f"{_base.scheme}://{_base.netloc}"]
# The prefix keeps other hosts of the domain from setting it. Browsers allow it only over HTTPS.
MEMBER_COOKIE_NAME = "__Host-twite_member" if _base.scheme == "https" else "twite_member"
if _base.scheme == "https":
    SECURE_SSL_REDIRECT = CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = True
    SECURE_SSL_HOST = _base.netloc
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)/?$"]  # Probes come past the proxy.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Any origin, because a token is never sent by the browser of its own accord, as a cookie is.
CORS_ALLOW_ALL_ORIGINS = True
CORS_ALLOW_HEADERS = ["accept", "authorization", "content-type", "idempotency-key", "last-event-id"]
CORS_EXPOSE_HEADERS = [
    "Link",
    "Content-Range",
    "Retry-After",
    "X-RateLimit-Limit",
    "X-RateLimit-Remaining",
    "X-RateLimit-Reset",
    "X-Request-Id",
]

# `api.http.view.BaseView` authenticates, authorises and limits.
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "api.v1.schema.Schema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Twite",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["api.v1.schema.complete"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "tryItOutEnabled": True, "validatorUrl": None},
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
PASSWORD_HASHERS = ["accounts.auth.passwords.Argon2"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# These two look for `unique=True`, and do not see the constraint that ignores case.
SILENCED_SYSTEM_CHECKS = ["auth.E003", "auth.W004"]
OIDC_ISSUER = environment.secure_url("TWITE_OIDC_ISSUER")
OIDC_CLIENT_ID = environment.text("TWITE_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = environment.text("TWITE_OIDC_CLIENT_SECRET", "")
OIDC_NAME = environment.text("TWITE_OIDC_NAME", urlsplit(OIDC_ISSUER).hostname or "")
environment.both_or_neither("TWITE_OIDC_ISSUER", "TWITE_OIDC_CLIENT_ID")
OTP_TOTP_ISSUER = _base.hostname
OTP_TOTP_THROTTLE_FACTOR = 1 if RATE_LIMITS else 0

# The admin, which alone has sessions

STAFF_OTP_REQUIRED = environment.choice("TWITE_STAFF_OTP", ["optional", "required"]) == "required"
SESSION_COOKIE_AGE = 12 * 3600
SESSION_COOKIE_PATH = "/admin/"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# Mail

_smtp = urlsplit(environment.url("TWITE_SMTP_URL", ["smtp", "smtp+tls", "smtps"]))
# Without a server, mail goes to the log, and nobody could confirm an address.
CONFIRM_EMAIL = bool(_smtp.scheme)
EMAIL_BACKEND = (
    "django.core.mail.backends.smtp.EmailBackend"
    if _smtp.scheme
    else "accounts.mail.sending.LogBackend"
)
EMAIL_HOST = _smtp.hostname or ""
EMAIL_PORT = _smtp.port or {"smtp+tls": 587, "smtps": 465}.get(_smtp.scheme, 25)
EMAIL_HOST_USER = unquote(_smtp.username or "")
EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
EMAIL_USE_TLS = _smtp.scheme == "smtp+tls"
EMAIL_USE_SSL = _smtp.scheme == "smtps"
# The longest that RFC 5321 4.5.3.2 allows a reply. Giving up sooner sends a letter twice.
EMAIL_TIMEOUT = 600
DEFAULT_FROM_EMAIL = environment.mailbox(
    "TWITE_MAIL_FROM",
    f"Twite <noreply@{'localhost' if ':' in (_base.hostname or ':') else _base.hostname}>",
)

# Celery. The outbox does the retrying, so Celery keeps no results and never waits long.

WORKER_HOSTS = environment.positive_number("TWITE_WORKER_HOSTS", 1)
_broker_url, CELERY_BROKER_USE_SSL = tls.for_celery("CELERY_BROKER_URL", CELERY_BROKER_URL)
# Celery takes CELERY_BROKER_URL from the environment and not from here, but these come first.
CELERY_BROKER_READ_URL = CELERY_BROKER_WRITE_URL = _broker_url
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "max_retries": 0,
    # For Redis.
    "socket_timeout": 5,
    "socket_connect_timeout": 2,
    # For RabbitMQ.
    "read_timeout": 5,
    "write_timeout": 5,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Otherwise Celery reconnects to Postgres for every task.
CELERY_DB_REUSE_MAX = 10_000

TIME_ZONE = "UTC"
USE_I18N = False

# Without a token, nobody can read /metrics.
METRICS_TOKEN = environment.text("TWITE_METRICS_TOKEN", "")
METRICS_DIR = Path(environment.text("TWITE_METRICS_DIR", str(DATA_DIR / "metrics")))
HEARTBEAT_FILE = environment.text("TWITE_HEARTBEAT_FILE", "")

_log_format = environment.choice("TWITE_LOG_FORMAT", ["text", "json"])
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": logs.TextFormatter}, "json": {"()": logs.JsonFormatter}},
    "handlers": {"stderr": {"()": logs.StderrHandler, "formatter": _log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "twite.access": {"level": "INFO"},
        "twite.jobs": {"level": "INFO"},
        "django.request": {"filters": [logs.hide_keys_in_paths]},
        "twite.mail": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},  # The access log has the 4xx already.
    },
}
