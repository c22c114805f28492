"""A token's Web Push subscription."""

from django.http import HttpResponse
from rest_framework.request import Request

from api.mastodon.answers import json
from api.mastodon.view import View
from core.errors import invalid
from push import messages, models, subscribing, vapid
from push.models import Policy

# Apps send these and read them back. Nothing here causes one.
_IDLE_ALERTS = ("admin.sign_up", "admin.report")
ALERTS = (*messages.ALERT_NAMES, *_IDLE_ALERTS)


class Subscription(View):
    scopes = dict.fromkeys(["GET", "POST", "PUT", "PATCH", "DELETE"], "push")

    def post(self, request: Request) -> HttpResponse:
        device = subscribing.Device(
            endpoint=self.params.text("subscription[endpoint]") or "",
            p256dh=self.params.text("subscription[keys][p256dh]") or "",
            auth=self.params.text("subscription[keys][auth]") or "",
            is_standard=bool(self.params.flag("subscription[standard]")),
        )
        token = self.sent_token(request._request)
        assert self.grant
        assert token
        made = subscribing.subscribe(self.grant, token, device, self._alerts(), self._policy())
        return _present(made)

    def get(self, request: Request) -> HttpResponse:
        return _present(subscribing.of(self.token_id))

    def put(self, request: Request) -> HttpResponse:
        return _present(subscribing.change(self.token_id, self._alerts(), self._policy()))

    patch = put

    def delete(self, request: Request) -> HttpResponse:
        subscribing.unsubscribe(self.token_id)
        return json({})

    def _alerts(self) -> list[str]:
        return [name for name in ALERTS if self.params.flag(f"data[alerts][{name}]")]

    def _policy(self) -> Policy:
        """Mastodon reads `data[policy]`, while its documentation of PUT says `policy`."""
        chosen = self.params.text("data[policy]") or self.params.text("policy") or Policy.ALL
        if chosen not in Policy.values:
            raise invalid("data[policy]", f"This must be one of: {', '.join(Policy.values)}.")
        return Policy(chosen)


def _present(subscription: models.Subscription) -> HttpResponse:
    return json(
        {
            "id": subscription.id,
            "endpoint": subscription.endpoint,
            "standard": subscription.is_standard,
            "alerts": {name: name in subscription.alerts for name in ALERTS},
            "server_key": vapid.public_key(),
            "policy": subscription.policy,
        }
    )
