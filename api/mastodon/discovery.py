"""NodeInfo, host-meta and WebFinger, by which apps tell what a server is before they sign in."""

from xml.sax.saxutils import quoteattr

from django.conf import settings
from django.http import HttpResponse
from django.urls import path
from rest_framework.request import Request

from accounts import access
from accounts.models import User
from api.http import responses
from api.mastodon import instance
from api.mastodon.accounts import domain, local_name
from api.mastodon.answers import json
from api.mastodon.view import OpenView
from community.site import cache
from core import tables
from core.errors import Code, Problem
from tweets.html import profile_url
from tweets.store import stats

VERSIONS = ("2.0", "2.1")
_SCHEMA = "http://nodeinfo.diaspora.software/ns/schema/{}"


class NodeInfoLinks(OpenView):
    def get(self, request: Request) -> HttpResponse:
        base = f"{settings.BASE_URL}/nodeinfo"
        return json(
            {"links": [{"rel": _SCHEMA.format(v), "href": f"{base}/{v}"} for v in VERSIONS]}
        )


class NodeInfo(OpenView):
    def get(self, request: Request, version: str) -> HttpResponse:
        site, most = cache.current(), instance.EXACT_UP_TO
        users = {
            "total": tables.count(User.objects.filter(is_active=True), most),
            "activeMonth": stats.count_recent_authors(most),
        }
        return json(
            {
                "version": version,
                "software": {"name": "twite", "version": instance.release()},
                "protocols": [],  # Twite does not federate.
                "services": {"inbound": [], "outbound": []},
                "openRegistrations": instance.takes_sign_ups(),
                "usage": {"users": users, "localPosts": stats.count(most)},
                "metadata": {
                    "nodeName": site.name,
                    "nodeDescription": site.description,
                    # Tells megalodon which API a server that it does not know speaks.
                    "upstream": {"name": "mastodon"},
                },
            }
        )


class HostMeta(OpenView):
    def get(self, request: Request, as_json: bool = False) -> HttpResponse:
        template = f"{settings.BASE_URL}/.well-known/webfinger?resource={{uri}}"
        if as_json:
            return json({"links": [{"rel": "lrdd", "template": template}]})
        document = (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<XRD xmlns="http://docs.oasis-open.org/ns/xri/xrd-1.0">'
            f'<Link rel="lrdd" template={quoteattr(template)}/></XRD>\n'
        )
        return HttpResponse(document, content_type="application/xrd+xml; charset=utf-8")


class WebFinger(OpenView):
    def get(self, request: Request) -> HttpResponse:
        if not (resource := self.params.text("resource")):
            raise Problem(Code.MALFORMED_REQUEST, "Give a `resource`, such as acct:name@domain.")
        name = local_name(resource.removeprefix("acct:").removeprefix(profile_url("")))
        account = access.profile_named(name)
        url = profile_url(account.username)
        page = {"rel": "http://webfinger.net/rel/profile-page", "type": "text/html", "href": url}
        body = {"subject": f"acct:{account.username}@{domain()}", "aliases": [url], "links": [page]}
        return responses.json(body, 200, "application/jrd+json; charset=utf-8")


urlpatterns = [
    path(".well-known/nodeinfo", NodeInfoLinks.as_view()),
    *(path(f"nodeinfo/{each}", NodeInfo.as_view(), {"version": each}) for each in VERSIONS),
    path(".well-known/host-meta", HostMeta.as_view()),
    path(".well-known/host-meta.json", HostMeta.as_view(), {"as_json": True}),
    path(".well-known/webfinger", WebFinger.as_view()),
]
