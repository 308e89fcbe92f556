"""Authorization by one shared bearer token."""
