from django.urls import path, re_path
from django.views.generic import RedirectView

from pages.community import about, assets, embed, explore, feeds

urlpatterns = [
    path("", explore.front),
    path("explore", explore.explore),
    path("explore/suggestions", explore.suggested),
    path("explore/suggestions/<id:user_id>/dismiss", explore.dismiss),
    path("directory", explore.people),
    path("directory/listing", explore.listing),
    path("welcome", explore.welcome),
    path("about", about.about),
    path("terms", about.terms),
    path("privacy-policy", about.privacy_policy),
    path("announcements/<id:announcement_id>/dismiss", about.dismiss),
    path("@<str:username>.rss", feeds.of_profile),
    path("tags/<str:name>.rss", feeds.of_tag),
    path("t/<str:short_id>/embed", embed.tweet),
    path("site/logo/<str:name>", assets.site_logo),
    re_path(r"^site/accent/(?P<colour>[0-9a-f]{6})\.css\Z", assets.accent),
    path("robots.txt", assets.robots),
    # Mastodon's addresses, which its apps open.
    path("about/more", RedirectView.as_view(url="/about")),
    path("terms-of-service", RedirectView.as_view(url="/terms")),
    re_path(r"^public(?:/local)?\Z", RedirectView.as_view(url="/explore")),
]
