"""Addresses in an app that name a view and also a place in it. The view is rendered once, whichever place is meant.

Any router writes the place after a second `#`, as in `#/guide#install`. docsify writes `#/guide?id=install`, or
`/guide?id=install` in history mode. In other apps such an `id` picks a record, so it belongs to the view.
"""

import re

from unrot.exchange import Observation, Request
from unrot.urls import web

DOCSIFY_HINT = "made by docsify"  # among a page's hinted anchors, which outlast its body
_DOCSIFY = rb"\$docsify|<script[^>]{0,300}[/=\"']docsify[.@/]"
_ID = r"\?id=([^&#]*)$"


def is_docsify(page: Observation) -> bool:
    if page.body:
        return b"docsify" in page.body and bool(re.search(_DOCSIFY, page.body))
    return page.anchors is not None and DOCSIFY_HINT in page.anchors.hinted


def for_whole_view(shell: Observation) -> Request:
    """The shell's request, without the place."""
    request = shell.request
    assert request.rendering
    url, route = request.url, request.route.partition("#")[0]
    if is_docsify(shell):
        url, route = re.sub(_ID, "", url), re.sub(_ID, "", route)
    return request._replace(url=url, rendering=request.rendering._replace(route=route if web.is_route(route) else ""))


def place_in_view(url: str, fragment: str, view: Observation) -> str:
    """The name of the element that the link means, if its fragment is not simply that name."""
    route, _, place = fragment.partition("#")
    if is_docsify(view) and (found := re.search(_ID, route or url)):
        return found[1]
    return place if route.startswith(("/", "!/")) else ""
