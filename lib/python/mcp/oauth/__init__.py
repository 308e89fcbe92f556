"""Authorization by the access tokens of an OAuth issuer."""
