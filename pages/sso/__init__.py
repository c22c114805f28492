"""The pages of signing in through OpenID Connect."""
