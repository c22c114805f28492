from typing import Annotated, Any

from django.http import HttpResponse
from msgspec import Meta, Struct
from rest_framework import serializers
from rest_framework.request import Request

from api.http import forms, parsing
from api.http.fields import Choice, Text
from api.http.responses import json, no_content
from api.v1 import shapes
from api.v1.schema import operation
from api.v1.server.view import ServerView
from core.outbound.targets import MAX_URL_LENGTH
from core.times import rfc3339
from eventfeed.models import Type
from integrations import models
from integrations.webhooks import registry


class NewWebhook(forms.Form):
    url = Text(max_length=MAX_URL_LENGTH, help_text="https, at a public address.")
    types = serializers.ListField(
        child=Choice(Type.values), required=False, allow_empty=False, help_text="By default, all."
    )


class Webhook(Struct):
    id: shapes.Id
    url: str
    types: list[str]
    created_at: shapes.Time


class AddedWebhook(Webhook):
    secret: Annotated[str, Meta(description="For a Standard Webhooks library. Shown only here.")]


class WebhookList(Struct):
    data: list[Webhook]


class Webhooks(ServerView):
    @operation(
        "server_add_webhook",
        f"Have events sent to a URL, one of up to {registry.MAX_WEBHOOKS}",
        AddedWebhook,
        takes=NewWebhook,
        status=201,
    )
    def post(self, request: Request) -> HttpResponse:
        added = registry.add(self.key, **parsing.body(request, NewWebhook))
        return json(AddedWebhook(**_fields(added), secret=added.secret), 201)

    @operation("server_list_webhooks", "All your webhooks, newest first", WebhookList)
    def get(self, request: Request) -> HttpResponse:
        found = registry.of(self.key.server).order_by("-id")
        return json(WebhookList([Webhook(**_fields(each)) for each in found]))


class OneWebhook(ServerView):
    @operation("server_delete_webhook", "Delete a webhook, with what waits for it", None)
    def delete(self, request: Request, webhook_id: int) -> HttpResponse:
        registry.remove_own(self.key.server, webhook_id)
        return no_content()


def _fields(webhook: models.Webhook) -> dict[str, Any]:
    return {
        "id": str(webhook.id),
        "url": webhook.url,
        "types": webhook.types,
        "created_at": rfc3339(webhook.created_at),
    }
