"""A client for Streamable HTTP, and the tests of what guards it."""
