from django.urls import path

from pages.sso import linking, views

urlpatterns = [
    path("auth/oidc", views.start),
    path("auth/oidc/callback", views.callback),
    path("auth/oidc/confirm", views.confirm),
    path("auth/oidc/join", views.join),
    path("settings/oidc", linking.show),
]
