"""Having nginx send a stored file, so that a slow download holds no web thread."""

import socket
from urllib.parse import quote, urlsplit

from django.core.files.storage import FileSystemStorage, default_storage
from django.http import HttpRequest, StreamingHttpResponse

# In the WSGI environment, where no caller can put it.
BEHIND_NGINX = "twite.behind_nginx"


def offload(request: HttpRequest, response: StreamingHttpResponse, name: str) -> None:
    """Behind our nginx, swap the response's body for where the default storage has `name`.

    Only the headers that twitter/stack/nginx.conf lists for `/.twite/file` reach the caller.
    """
    if BEHIND_NGINX not in request.META:
        return
    if request.method == "HEAD":
        response.streaming_content = ()
        return
    try:
        response["X-Twite-Source"], response["X-Twite-Host"] = _source(name)
    except socket.gaierror:  # boto3 reaches the bucket through an HTTP proxy.
        return
    response["X-Accel-Redirect"] = "/.twite/file"
    response.streaming_content = ()  # The file still closes with the response.
    if span := response.get("Content-Range"):
        response["X-Twite-Range"] = span.partition("/")[0].replace(" ", "=")
    response["Content-Length"] = 0
    # Under their own names, nginx would keep these on an error of its own too.
    for header in ("Content-Type", "Content-Disposition"):
        if value := response.get(header):
            response[f"X-Twite-{header}"] = value
            del response[header]


def _source(name: str) -> tuple[str, str]:
    """A URL that nginx can fetch, and the host to ask for."""
    if isinstance(default_storage, FileSystemStorage):
        return f"http://files/{quote(name)}", "files"
    url = urlsplit(default_storage.url(name))  # Signed, and never shown to the caller.
    port = url.port or (443 if url.scheme == "https" else 80)
    # nginx would need a name server of its own, and would not read /etc/hosts.
    found = socket.getaddrinfo(url.hostname, port, type=socket.SOCK_STREAM)
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    host = address[0] if family == socket.AF_INET else f"[{address[0]}]"
    return url._replace(netloc=f"{host}:{port}").geturl(), url.netloc
