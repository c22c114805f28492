from typing import Any, cast

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access, signup
from accounts.auth import signin
from api.http import forms, parsing
from api.http.responses import json, no_content
from api.v1 import account, lookups, present, shapes
from api.v1.schema import operation
from api.v1.view import View
from moderation import own_account
from tweets import profiles


class ProfileEdit(forms.ProfileEdit):
    username = forms.username_field(required=False, help_text="A new name ends `verified`.")


class Users(View):
    public = ("GET",)
    by_password = ("POST",)

    @operation("get_users", "Many profiles, by id", lookups.Users, parameters=[lookups.IDS])
    def get(self, request: Request) -> HttpResponse:
        found = access.profiles(lookups.asked_ids(request))
        return json(lookups.Users(list(map(present.user, found))))

    @operation("sign_up", "Create an account", shapes.SignedUp, takes=forms.SignUp, status=201)
    def post(self, request: Request) -> HttpResponse:
        fields = parsing.body(request, forms.SignUp)
        user = signup.sign_up(address=self.address, **fields)
        profile = present.user(access.own_profile(user.id))
        token = signin.issue_token(user) if user.is_active else None
        return json(shapes.SignedUp(profile, token, cast(Any, user.state)), 201)


class Me(View):
    while_suspended = ("DELETE",)

    @operation("get_me", "Your own profile", shapes.User)
    def get(self, request: Request) -> HttpResponse:
        return json(present.user(access.profile(self.viewer.id)))

    @operation("edit_me", "Edit your profile", shapes.User, takes=ProfileEdit)
    def patch(self, request: Request) -> HttpResponse:
        profiles.edit(self.viewer, **parsing.body(request, ProfileEdit))
        return self.get(request)

    @operation("delete_me", "Delete your account, for good", None, takes=account.Password)
    def delete(self, request: Request) -> HttpResponse:
        own_account.delete(self.viewer.id, **parsing.body(request, account.Password))
        return no_content()


class User(View):
    public = ("GET",)

    @operation("get_user", "A profile", shapes.User)
    def get(self, request: Request, user_id: int) -> HttpResponse:
        return json(present.user(access.profile(user_id)))


class UserByName(View):
    public = ("GET",)

    @operation("get_user_by_name", "A profile, by username in any case", shapes.User)
    def get(self, request: Request, username: str) -> HttpResponse:
        return json(present.user(access.profile_named(username)))
