"""The textbook home timeline, on Twite's tables, server, middleware, rules and rate limiter."""

# Not Twite's own path, which its express lane would answer ahead of any view.
HOME = "/v1/baseline/home"
EMPTY = "/v1/baseline/empty"
