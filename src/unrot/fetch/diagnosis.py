"""Why a connection failed. The HTTP client does not say, so this connects again with the standard library."""

import errno
import os
import socket
import ssl
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from unrot.exchange import Failure
from unrot.fetch.credentials import basic
from unrot.fetch.trust import system_roots
from unrot.urls import web
from unrot.urls.addresses import Address

# OpenSSL's X509_V_ERR codes. An unknown issuer is not here: browsers fetch a missing one, and companies add their own.
_REJECTED = {9: "not valid yet", 10: "expired", 18: "self-signed", 62: "for another name", 64: "for another name"}
_OUR_OWN_LIMITS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.EADDRNOTAVAIL)


class Diagnosis(NamedTuple):
    failure: Failure | None  # None: it works now
    detail: str = ""


def diagnose(url: str, addresses: Sequence[Address], proxy: str | None, timeout: float, verify: bool) -> Diagnosis:
    parts = web.parsed(url)
    name, port = parts.hostname.strip("[]"), int(parts.port or (443 if parts.protocol == "https:" else 80))
    try:
        connection = _tunnel(proxy, name, port, timeout) if proxy else _connect(addresses, port, timeout)
    except OSError as error:
        return Diagnosis(Failure.PROXY if proxy else _socket_failure(error))
    with connection:
        return _shake_hands(connection, name, verify) if parts.protocol == "https:" else Diagnosis(None)


def _connect(addresses: Sequence[Address], port: int, timeout: float) -> socket.socket:
    errors: list[OSError] = []
    for address in addresses[:4]:
        try:
            return socket.create_connection((str(address), port), timeout)
        except OSError as error:
            errors.append(error)
    # Having no route to a host's IPv6 address says less than what its IPv4 address did.
    order = (Failure.EXHAUSTED, Failure.TIMEOUT, Failure.REFUSED, Failure.UNREACHABLE)
    raise min(errors, key=lambda error: order.index(_socket_failure(error)))


def _tunnel(proxy: str, name: str, port: int, timeout: float) -> socket.socket:
    from http.client import HTTPConnection, HTTPException

    parts, login = web.parsed(proxy), web.split_credentials(proxy)[1]
    if parts.protocol != "http:":
        raise OSError("not a plain HTTP proxy")
    connection = HTTPConnection(parts.hostname.strip("[]"), int(parts.port or 80), timeout)
    connection.set_tunnel(name, port, {"Proxy-Authorization": basic(login)} if login else {})
    try:
        connection.connect()
    except HTTPException as error:
        raise OSError from error
    return connection.sock


def _socket_failure(error: OSError) -> Failure:
    if isinstance(error, ConnectionRefusedError):
        return Failure.REFUSED
    if isinstance(error, TimeoutError):
        return Failure.TIMEOUT
    return Failure.EXHAUSTED if error.errno in _OUR_OWN_LIMITS else Failure.UNREACHABLE


def _shake_hands(connection: socket.socket, name: str, verify: bool) -> Diagnosis:
    try:
        with _context(verify, os.environ.get("SSL_CERT_FILE")).wrap_socket(connection, server_hostname=name) as secure:
            expiry = (secure.getpeercert() or {}).get("notAfter")
            return Diagnosis(None, f"{secure.version()}" + (f", certificate valid until {expiry}" if expiry else ""))
    except ssl.SSLCertVerificationError as error:
        if error.verify_code in _REJECTED:
            return Diagnosis(Failure.CERTIFICATE, _REJECTED[error.verify_code])
        return Diagnosis(Failure.TLS, error.verify_message)
    except TimeoutError:
        return Diagnosis(Failure.TIMEOUT)
    except (ssl.SSLEOFError, ssl.SSLZeroReturnError, ConnectionError):
        return Diagnosis(Failure.DROPPED)
    except (OSError, ValueError) as error:
        return Diagnosis(Failure.TLS, str(getattr(error, "reason", "") or "").lower().replace("_", " "))


@cache
def _context(verify: bool, _trusted_file: str | None) -> ssl.SSLContext:
    """The variable's value is an argument so that the cache follows it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif roots := system_roots():
        context.load_verify_locations(cadata=roots)
    return context
