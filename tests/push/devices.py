import base64
import json

from accounts.auth import tokens
from push.messages import ALERT_NAMES
from tests.mastodon.apps import App
from tests.receiver import deliver

ROUTE = "push/subscription"


class Device:
    """Holds a subscription's private key, and opens pushes with npm's `http_ece`."""

    def __init__(self, process):
        self._process = process
        self.keys = json.loads(process.stdout.readline())

    def raw(self, name):
        return base64.urlsafe_b64decode(f"{self.keys[name]}==")

    def open(self, received):
        headers = {name.lower(): value for name, value in received.headers.items()}
        sent = json.dumps({"headers": headers, "body": received.body.hex()})
        print(sent, file=self._process.stdin, flush=True)
        opened = json.loads(self._process.stdout.readline())
        return opened | {"message": json.loads(opened["text"])}


class Phone(App):
    """An app with a token of its own, and an endpoint at the receiver."""

    def __init__(self, owner, path, device, receiver):
        self.token = tokens.issue(int(owner.id), scopes=["read", "write", "push"])
        super().__init__(self.token)
        self.path, self.device, self.receiver = path, device, receiver

    def subscribe(self, *, alerts=ALERT_NAMES, policy=None, status=200, **changes):
        subscription = {"endpoint": self.receiver.url(self.path), "keys": self.device.keys}
        data = {"alerts": dict.fromkeys(alerts, True), "policy": policy}
        body = {"subscription": subscription | changes, "data": data}
        return self.post(ROUTE, body, status=status)

    def pushed(self, field="title"):
        """That field of each push so far, once all that are due have gone."""
        deliver()
        messages = [self.device.open(each)["message"] for each in self.receiver.at(self.path)]
        return [each[field] for each in sorted(messages, key=lambda each: each["notification_id"])]
