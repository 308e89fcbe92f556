"""The tests of authorization by a shared token."""
