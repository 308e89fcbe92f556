"""Reads a PostgreSQL URL. It is a secret, so no message quotes its password."""

import os
import re
import ssl
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ...mcp import Refusal

# Strict, because the driver would take part of a password with a bare @ or / for the host.
_URL = re.compile(r"postgres(ql)?://([^@/?#]*@)?[^@#]*")
_BAD_ESCAPE = re.compile(r"%00|%(?![\da-fA-F]{2})")


def connection_settings(variable: str) -> dict[str, Any]:
    """The keyword arguments for `psycopg.connect`, from the URL in an environment variable."""
    url = os.environ.get(variable, "").strip()
    if not _URL.fullmatch(url) or _BAD_ESCAPE.search(url):
        raise _bad_url(variable)

    base, _, query = url.partition("?")
    settings = _parse(base, variable)
    for parameter in filter(None, query.split("&")):
        name, _, value = parameter.partition("=")
        if name == "schema":
            settings["schema"] = unquote(value)
        else:
            settings |= _parse_parameter(parameter, variable, may_be_named="password=" not in query)

    if schema := settings.pop("schema", None):
        other_options = settings.get("options", os.environ.get("PGOPTIONS", ""))
        settings["options"] = f"{_search_path_option(schema)} {other_options}"
    if settings.get("sslrootcert") == "system":
        _share_trusted_certificates()
    return settings | {"client_encoding": "utf8"}


def address_of(settings: dict[str, Any]) -> str:
    """Where the database is, for messages."""
    host = settings.get("host", "its default address")
    return f"{host}:{settings['port']}" if "port" in settings else str(host)


def _bad_url(variable: str) -> Refusal:
    return Refusal(
        f"Set {variable} to a URL such as postgresql://USER:PASSWORD@HOST/DATABASE. "
        "Percent-encode any @ / ? # or % in the password."
    )


def _parse(url: str, variable: str) -> dict[str, Any]:
    try:
        settings = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        raise _bad_url(variable) from None
    if not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
        raise _bad_url(variable)
    return settings


def _parse_parameter(parameter: str, variable: str, may_be_named: bool) -> dict[str, Any]:
    """Beside a password, a parameter may be the rest of it, and so must not be named."""
    try:
        return _parse(f"postgresql://?{parameter}", variable)
    except Refusal:
        if not may_be_named:
            raise
        name = parameter.partition("=")[0]
        raise Refusal(f'PostgreSQL cannot use the parameter "{name}" in {variable}.') from None


def _search_path_option(schema: str) -> str:
    """`?schema=` is Prisma's way to choose a schema, and common in URLs that people already have."""
    identifier = '"' + schema.replace('"', '""') + '"'
    return "-csearch_path=" + re.sub(r"[\s\\]", r"\\\g<0>", identifier)


def _share_trusted_certificates() -> None:
    """The driver brings its own OpenSSL, which does not know where this system keeps them."""
    if file := ssl.get_default_verify_paths().cafile:
        os.environ.setdefault("SSL_CERT_FILE", file)
