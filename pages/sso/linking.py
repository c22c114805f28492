"""The settings page that links an account to the provider, or unlinks it."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.debug import sensitive_post_parameters

from accounts.auth import signin
from accounts.models import User
from core import once
from pages import frame
from pages.forms import Form
from pages.session import Member
from pages.settings import fields
from pages.sso import browser
from sso import identities
from sso.models import Purpose


class Password(Form):
    password = fields.password()


@once.exempt  # A stored answer would lead to a trip that has ended.
@sensitive_post_parameters()
@frame.member_form
@browser.with_provider
def show(request: HttpRequest, member: Member) -> HttpResponse:
    form = Password.of(request)
    if form.is_valid():
        with form.attempt():
            if request.POST.get("do") == "unlink":
                identities.unlink(member.id, **form.cleaned_data)
                return frame.redirect(request.path, "Unlinked. Sign in with your password.")
            signin.confirm_password(member.id, **form.cleaned_data)
            return browser.leave(request, Purpose.LINK, request.path)
    return form.page(
        request,
        "pages/sso/linking.html",
        name=settings.OIDC_NAME,
        identity=identities.of(member.id),
        has_password=User.objects.get(id=member.id).has_usable_password(),
    )
