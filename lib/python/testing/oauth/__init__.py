"""An issuer for tests, and the tests of authorization by OAuth."""
