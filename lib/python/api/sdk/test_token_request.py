"""Authlib's requests pass the same cases as the standard library's."""

from ..sign_in import test_sign_in
from . import write_token_request


class WithAuthlib(test_sign_in.SignIn):
    write_token_request = staticmethod(write_token_request)
