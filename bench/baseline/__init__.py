"""The textbook home timeline, on Twite's tables, server, middleware, rules and rate limiter."""
