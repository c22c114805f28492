"""All SQL and ORM queries on tweets, likes, bookmarks and counters. It checks no visibility."""
