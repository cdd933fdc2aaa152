"""Dead ends in an app, which answers every address with the same shell and decides in the browser.

An app's words are its own, so a view is mostly judged by what it does: the data that it asks for is not found, it is
the very view that a made-up address gets, or it moves on to the home page. The made-up address is rendered only on
suspicion.
"""

from http import HTTPStatus

from unrot import lazy
from unrot.exchange import Observation, Request, View
from unrot.model import Outcome, Verdict
from unrot.probe import wording
from unrot.probe.decoys import made_up_name, top_folders, visit_like
from unrot.probe.files import file_suffix
from unrot.probe.outlines import is_short, outline_of
from unrot.probe.policy import FinalResponse
from unrot.probe.redirects import is_home
from unrot.probe.routes import has_name, name_in, with_name
from unrot.probe.visit import LinkProbe, with_verdict
from unrot.probe.walls import is_login
from unrot.reasons import Reason
from unrot.urls import web

_MADE_UP_NUMBER = "987654321"  # An API may refuse a word where it expects a number, and that is no 404.
_TAG = lazy.pattern(rb"<(?!script|link|style|meta)[a-z][\w-]*")
_SCRIPT = lazy.pattern(rb"<script[^>]*>[^<]{0,200}")
_A_PARAGRAPH = 200  # characters
_LIKE_A_MADE_UP_ADDRESS = "a made-up address shows the same"


def judge_view(probe: LinkProbe, final: FinalResponse) -> Request | FinalResponse:
    """For a page that was rendered to the end. `final` has the verdict of the rules for all pages."""
    page = final.page
    refusal = next((seen for seen in probe.history() if seen.status == HTTPStatus.NOT_FOUND), None)
    address = refusal.url if refusal else page.address
    verdict: Request | Verdict | None = final.verdict
    if final.verdict.outcome is not Outcome.BROKEN:
        verdict = _dead_end(probe, final, address, was_refused=refusal is not None) or _lost(probe, page, address)
    if verdict is None:
        return _at_its_last_address(final) if _has_moved(page, address) else final
    if isinstance(verdict, Request):
        return verdict
    if refusal and verdict.outcome is Outcome.BROKEN:
        return FinalResponse(Verdict(Outcome.BROKEN, Reason.NOT_FOUND, "", refusal.status), refusal, "judge_view")
    if verdict is final.verdict:
        return final
    if verdict.reason is Reason.REDIRECTED_TO_HOME:
        final = _at_its_last_address(final)
    return with_verdict(final, verdict, "judge_view")


def _view(page: Observation) -> View:
    assert page.view
    return page.view


# A view that says, or shows, that nothing is there.


def _dead_end(probe: LinkProbe, final: FinalResponse, address: str, *, was_refused: bool) -> Request | Verdict | None:
    page, view = final.page, _view(final.page)
    name = name_in(address)
    if not name or is_home(_as_path(address)) or wording.is_about_errors(name):
        return None
    if lost_data := next((url for url in view.missing if has_name(url, name)), None):
        return _judge_lost_data(probe, final, address, lost_data)
    if view.is_loading:
        return None
    outline = outline_of(page)
    lines = view.text.splitlines()
    is_stated = any(map(wording.states_error, lines))
    if was_refused and is_stated and is_short(outline):
        return Verdict.broken(Reason.NOT_FOUND)
    if not (is_stated or (is_short(outline) and any(map(wording.mentions_missing, lines)))):
        return _judge_without_words(probe, page, address, was_refused=was_refused)
    is_same = _shows_the_same(probe, page, address, [_sibling_of(address)])
    if isinstance(is_same, Request):
        return is_same
    return _unless_it_is_home(probe, page, address, is_sure=True) if is_same else None


def _judge_lost_data(probe: LinkProbe, final: FinalResponse, address: str, url: str) -> Request | Verdict | None:
    """For a view that asked for data under its own name, and got a 404. It may do well without that data."""
    page, view = final.page, _view(final.page)
    outline = outline_of(page)
    broken = Verdict.broken(Reason.SOFT_404, f"its data, {web.parsed(url).pathname[:100]}, is not found")
    is_stated = is_short(outline) and any(map(wording.states_error, view.text.splitlines()))
    if final.verdict.outcome is Outcome.UNSURE or is_stated or wording.mentions_missing(outline.heading):
        return broken
    made_up = _sibling_of(address)
    decoy = visit_like(probe, page, made_up)
    if isinstance(decoy, Request):
        return decoy
    if decoy.verdict.outcome is Outcome.BROKEN:
        return None
    if not (decoy.page.view and decoy.page.complete):
        return broken._replace(outcome=Outcome.UNSURE)
    # A side bar may differ with the order in which answers arrive, so the same main text is enough.
    names = (name_in(address), name_in(made_up))
    ours, theirs = _words(outline.text, names), _words(outline_of(decoy.page).text, names)
    has_same_text = bool(ours) and ours == theirs and set(ours).issubset(view.text.split())
    return broken if has_same_text or _are_the_same(page, decoy.page, names) else None


def _judge_without_words(
    probe: LinkProbe, page: Observation, address: str, *, was_refused: bool
) -> Request | Verdict | None:
    """For a view that does not say "not found". It may be the router's last resort all the same."""
    view, outline, name = _view(page), outline_of(page), name_in(address)
    is_file = bool(file_suffix(address))
    has_heading = bool(outline.heading) and outline.heading in outline.text
    apologises = is_short(outline) and wording.apologises(outline.text)
    if not (was_refused or is_file or apologises or (len(outline.text) < _A_PARAGRAPH and not has_heading)):
        return None
    is_same = _shows_the_same(probe, page, address, _made_up_addresses(address))
    if isinstance(is_same, Request):
        return is_same
    # A view such as `/:user` takes any name, and shows it.
    if not is_same or (has_name(outline.text, name) and not apologises):
        return None
    if is_file:
        return Verdict.broken(Reason.SOFT_404, "the host sends its app in place of the file")
    if is_login(_as_path(view.address)) or b'type="password"' in page.body:
        return Verdict.unsure(Reason.LOGIN_REQUIRED)
    return _unless_it_is_home(probe, page, address, is_sure=was_refused or apologises or not outline.text)


def _unless_it_is_home(probe: LinkProbe, page: Observation, address: str, *, is_sure: bool) -> Request | Verdict | None:
    """For a view that a made-up address gets too. An app with one view shows it at every address."""
    has_another_view = False
    for root in _roots(address):
        # With a route, this is not the rendering that a link to that page gets, whose body is freed once it is read.
        home = visit_like(probe, page, root if "#" in root else f"{root}#/")
        if isinstance(home, Request):
            return home
        if home.page.view and home.verdict.outcome is Outcome.OK and not _are_the_same(page, home.page, ()):
            has_another_view = True
            if _SCRIPT.findall(home.page.body)[:1] == _SCRIPT.findall(page.body)[:1]:
                break  # This is the same app, so its section need not be asked.
        elif home.page.view:
            return None
    if not has_another_view:
        return None
    return Verdict(Outcome.BROKEN if is_sure else Outcome.UNSURE, Reason.SOFT_404, _LIKE_A_MADE_UP_ADDRESS)


def _shows_the_same(probe: LinkProbe, page: Observation, address: str, decoys: list[str]) -> Request | bool:
    for made_up in decoys:
        decoy = visit_like(probe, page, made_up)
        if isinstance(decoy, Request):
            return decoy
        if decoy.page.view and decoy.page.complete:
            if _place(made_up) != _place(decoy.page.view.address) == _place(address):
                return False  # Made-up addresses are sent to this view, so it is the app's default.
            if _are_the_same(page, decoy.page, (name_in(address), name_in(made_up))):
                return True
    return False


def _are_the_same(one: Observation, other: Observation, names: tuple[str, ...]) -> bool:
    """They have the same elements, and the same words but for those that repeat the address."""
    has_same_words = _words(_view(one).text, names) == _words(_view(other).text, names)
    return has_same_words and _TAG.findall(one.body) == _TAG.findall(other.body)


def _words(text: str, names: tuple[str, ...]) -> list[str]:
    return [word for word in text.split() if not any(name in word and has_name(word, name) for name in names)]


# A view that has moved on to another.


def _has_moved(page: Observation, address: str) -> bool:
    """A home page or a section that opens its first view has not."""
    start, end = _place(address), _place(_view(page).address)
    return not (start == end or end.startswith(f"{start}/") or is_home(_as_path(address)))


def _lost(probe: LinkProbe, page: Observation, address: str) -> Request | Verdict | None:
    shown = _view(page).address
    start, end = _place(address), _place(shown)
    if not _has_moved(page, address):
        return None
    if is_login(_as_path(shown)):
        return None if is_login(_as_path(address)) else Verdict.unsure(Reason.LOGIN_REQUIRED)
    if name_in(start).partition(".")[0] in (name_in(end), "index", "README"):
        return None
    for made_up in _made_up_addresses(address):
        decoy = visit_like(probe, page, made_up)
        if isinstance(decoy, Request):
            return decoy
        if decoy.page.view and _place(decoy.page.view.address) == end:
            return Verdict.unsure(Reason.REDIRECTED_TO_HOME)
    return None


def _at_its_last_address(final: FinalResponse) -> FinalResponse:
    """So that a crawl does not read a view once more under each address that leads to it."""
    page = final.page
    url, _, route = _view(page).address.partition("#")
    assert page.request.rendering
    rendering = page.request.rendering._replace(route=route if web.is_route(route) else "")
    verdict = final.verdict if url == page.url else final.verdict._replace(final_url=url)
    moved = page._replace(request=page.request._replace(url=url, rendering=rendering))
    return final._replace(verdict=verdict, page=moved, keeps_fragment=False)


# Addresses, with their routes.


def _roots(address: str) -> list[str]:
    """Where the app may start."""
    url, _, route = address.partition("#")
    return [f"{url}#{route.partition('/')[0]}/"] if route else top_folders(url)


def _sibling_of(address: str) -> str:
    """An app may have a view of its own for a missing product, so this made-up address differs only in the name."""
    return with_name(address, _MADE_UP_NUMBER if name_in(address).isdigit() else made_up_name(address))


def _made_up_addresses(address: str) -> list[str]:
    return [root + made_up_name(address) for root in _roots(address)]


def _as_path(address: str) -> str:
    """The URL that a route would have on a server, for the rules that look at paths."""
    url, _, route = address.partition("#")
    return f"{web.origin_of(url)}/{route.lstrip('!/')}" if web.is_route(route) else url


def _place(address: str) -> str:
    """The address without queries and final slashes, which apps change as they like."""
    url, _, route = address.partition("#")
    route = route.lstrip("!").partition("?")[0] if web.is_route(route) else ""
    return url.partition("?")[0].rstrip("/") + route.rstrip("/")
