"""The screens for the site itself: its settings, who may join, and what it promotes."""
