from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access, tokens, users
from api.v1 import forms, parsing, present, shapes
from api.v1.schema import operation
from api.v1.view import View, json
from tweets import posting


class Users(View):
    by_password = ("POST",)

    @operation("sign_up", "Create an account", shapes.SignedUp, takes=forms.SignUp, status=201)
    def post(self, request: Request) -> HttpResponse:
        user = users.sign_up(**parsing.body(request, forms.SignUp))
        profile = present.user(access.profile(user.id))
        return json(shapes.SignedUp(profile, tokens.issue(user.id), "active"), 201)


class Me(View):
    @operation("get_me", "Your own profile", shapes.User)
    def get(self, request: Request) -> HttpResponse:
        return json(present.user(access.profile(self.viewer.id)))

    @operation("edit_me", "Edit your profile", shapes.User, takes=forms.ProfileEdit)
    def patch(self, request: Request) -> HttpResponse:
        posting.edit_profile(self.viewer, **parsing.body(request, forms.ProfileEdit))
        return self.get(request)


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
