"""The site's own pages, those for finding people, and what other sites read of it."""
