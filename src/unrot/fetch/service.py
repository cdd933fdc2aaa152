"""Calls to a service that the user has named, such as an analytics API or a webhook."""

import json
import socket
import time
from collections.abc import Mapping
from http.client import HTTPException, HTTPResponse
from ipaddress import ip_address
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import (
    AbstractHTTPHandler,
    HTTPHandler,
    HTTPRedirectHandler,
    HTTPSHandler,
    ProxyHandler,
    Request,
    build_opener,
)

from unrot.errors import UnrotError
from unrot.fetch.guard import vet
from unrot.urls import web
from unrot.version import VERSION

LARGEST_REPLY = 256 * 2**20
_PASSING = (None, 429, 502, 503, 504)


class ServiceError(UnrotError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _StayPut(HTTPRedirectHandler):
    def redirect_request(self, *arguments: object, **more: object) -> None:
        """A redirect would carry the token to another host."""


def _connect_in_public(address: tuple[str, int], timeout: float, source: None) -> socket.socket:
    route = vet([ip_address(str(entry[4][0]).partition("%")[0]) for entry in socket.getaddrinfo(*address)])
    if route.private or route.failure:
        raise PermissionError(0, "its address is private")
    return socket.create_connection((str(route.addresses[0]), address[1]), timeout)


class _Public(AbstractHTTPHandler):
    """Connects to the very address that it has vetted."""

    def do_open(self, http_class: Any, req: Request, **options: Any) -> HTTPResponse:
        def connection(*arguments: Any, **more: Any) -> Any:
            made = http_class(*arguments, **more)
            made._create_connection = _connect_in_public
            return made

        return super().do_open(connection, req, **options)


class _PublicHttp(_Public, HTTPHandler):
    pass


class _PublicHttps(_Public, HTTPSHandler):
    pass


class Service:
    """No error repeats the URL's path or the token, since either may be a secret."""

    def __init__(
        self,
        name: str,
        token: str = "",
        *,
        bearer: bool = True,
        retries: int = 0,
        timeout: float = 60,
        public_only: bool = False,
    ) -> None:
        self._name, self._token, self._retries, self._timeout = name, token, retries, timeout
        self._handlers = [_StayPut(), *([ProxyHandler({}), _PublicHttp(), _PublicHttps()] if public_only else [])]
        self._headers = {"User-Agent": f"unrot/{VERSION}", "Accept": "application/json"}
        if token and bearer:
            self._headers["Authorization"] = f"Bearer {token}"

    def json(self, method: str, url: str, body: object = None, *, form: Mapping[str, object] | None = None) -> Any:
        try:
            return json.loads(self.send(method, url, body, form=form))
        except (ValueError, RecursionError):
            raise self.error("the answer is not JSON") from None

    def send(self, method: str, url: str, body: object = None, *, form: Mapping[str, object] | None = None) -> bytes:
        parsed = web.parse(url)
        if not parsed or not parsed.href.startswith(web.WEB) or parsed.has_credentials():
            raise self.error("its address must start with https://, and hold no login")
        kind = {"Content-Type": "application/json"} if body is not None else {}
        if isinstance(body, bytes):  # JSON that has been gzipped
            data: bytes | None = body
            kind["Content-Encoding"] = "gzip"
        else:
            data = urlencode(form).encode() if form else None if body is None else json.dumps(body).encode()
        request = Request(parsed.href, data, self._headers | kind, method=method)
        for attempt in range(self._retries):
            try:
                return self._once(request)
            except ServiceError as error:
                if error.status not in _PASSING:
                    raise
                time.sleep(2**attempt / 4)
        return self._once(request)

    def _once(self, request: Request) -> bytes:
        try:
            with build_opener(*self._handlers).open(request, timeout=self._timeout) as reply:
                data: bytes = reply.read(LARGEST_REPLY + 1)
        except HTTPError as error:
            raise self.error(f"status {error.code} {_complaint(error)}".strip(), error.code) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise self.error(f"no answer ({getattr(cause, 'strerror', None) or type(cause).__name__})") from None
        if len(data) > LARGEST_REPLY:
            raise self.error(f"the answer is past the limit of {LARGEST_REPLY >> 20} MB")
        return data

    def error(self, what: str, status: int | None = None) -> ServiceError:
        return ServiceError(f"{self._name}: {what.replace(self._token, '…') if self._token else what}"[:400], status)


def _complaint(error: HTTPError) -> str:
    """The words in the usual shapes of a JSON error."""
    try:
        with error:
            said = json.loads(error.read(2**16))
        inner = said.get("error") or said.get("errors", [None])[0] or said
        return f"({inner if isinstance(inner, str) else inner.get('message') or said['message']})"
    except (OSError, HTTPException, ValueError, LookupError, AttributeError, TypeError):
        return ""
