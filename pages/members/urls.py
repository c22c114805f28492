from django.urls import path

from pages.members import home, reactions, relationships

# `api.http.parsing` registers the converter `id`.
urlpatterns = [
    path("home", home.show),
    path("t/<str:short_id>/react", reactions.react),
    path("accounts/<id:user_id>/relationship", relationships.change),
]
