from api.v1.server import actions, events, follows, users, webhooks
from api.v1.server.view import ServerView

ROUTES: dict[str, type[ServerView]] = {
    "server/events": events.Events,
    "server/users/<str:external_id>": users.User,
    "server/users/<str:external_id>/tokens": users.Tokens,
    "server/follows": follows.Follows,
    "server/actions": actions.Actions,
    "server/actions/<id:action_id>/undo": actions.Undo,
    "server/webhooks": webhooks.Webhooks,
    "server/webhooks/<id:webhook_id>": webhooks.OneWebhook,
}
