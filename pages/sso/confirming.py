"""Forms that ask for the password. An account that has none signs in at the provider again."""

from typing import Any, Self
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string

from accounts.auth import signin
from accounts.models import User
from pages import session
from pages.forms import Form
from pages.sso import browser
from sso import identities
from sso.models import Purpose


class ConfirmedForm(Form):
    """Its `password` is one that `signin.confirm_password` takes, in either case."""

    @classmethod
    def of(cls, request: HttpRequest, **options: Any) -> Self:
        form = super().of(request, **options)
        member = session.member_of(request)
        identity = identities.of(member.id) if member and settings.OIDC_ISSUER else None
        if identity and not identity.user.has_usable_password():
            proven = browser.proven(request, Purpose.CONFIRM)
            if proven and proven[1].id == identity.user_id:
                form.do_without_password(identity.user)
            else:
                link = f"{browser.START}/confirm?{urlencode({'next': request.path})}"
                form._replace_password("", link)
        return form

    def do_without_password(self, user: User) -> None:
        """For an account that has none, and has just signed in at the provider."""
        self._replace_password(signin.stand_in_for_password(user), link=None)

    def _replace_password(self, value: str, link: str | None) -> None:
        self.fields["password"] = forms.CharField(
            label="Confirm that it is you",
            disabled=True,  # So its value is `initial`, and never passes through the browser.
            initial=value,
            widget=_Confirmation(link),
            error_messages={"required": f"Confirm through {settings.OIDC_NAME} first."},
        )
        self.order_fields(["password"])  # Leaving for the provider loses what has been typed.


class _Confirmation(forms.Widget):
    use_fieldset = True

    def __init__(self, link: str | None) -> None:
        super().__init__()
        self._link = link

    def render(self, *args: Any, **kwargs: Any) -> Any:
        context = {"link": self._link, "name": settings.OIDC_NAME}
        return render_to_string("pages/sso/confirmation.html", context)
