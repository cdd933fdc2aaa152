"""A message for the page that follows a form.

Each form is answered with a redirect, so that a reload repeats nothing. The message crosses it in a cookie, which is
signed with the session, and deleted when it is shown.
"""

import hmac
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import Response

_COOKIE = "unrot_notice"
_SECONDS = 60
_LONGEST_TEXT = 400  # A browser drops a cookie of more than 4 KB.


class Notice(NamedTuple):
    text: str
    is_good: bool = True
    section: str = ""  # of the page, in which it is shown
    secret: str = ""  # a token or a link that is shown this once


def _signature(session: str, payload: str) -> str:
    return hmac.new(session.encode(), f"notice {payload}".encode(), "sha256").hexdigest()


def attach(response: Response, request: Request, session: str, notice: Notice, path: str) -> None:
    """Only the page at `path` takes it, and not another tab that happens to refresh itself first."""
    fields = [path, *notice._replace(text=notice.text[:_LONGEST_TEXT])]
    payload = urlsafe_b64encode(json.dumps(fields, ensure_ascii=False).encode(errors="replace")).decode().rstrip("=")
    value = f"{payload}.{_signature(session, payload)}"
    is_secure = request.url.scheme == "https"
    response.set_cookie(_COOKIE, value, _SECONDS, httponly=True, samesite="strict", secure=is_secure)


def read(request: Request, session: str) -> Notice | None:
    payload, _, signature = request.cookies.get(_COOKIE, "").partition(".")
    if not session or not hmac.compare_digest(signature.encode(), _signature(session, payload).encode()):
        return None
    path, *fields = json.loads(urlsafe_b64decode(f"{payload}=="))
    return Notice(*fields) if path == request.url.path else None


def forget(response: Response) -> None:
    response.delete_cookie(_COOKIE)
