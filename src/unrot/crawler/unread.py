"""The site's own pages that a crawl met and could not read. Whatever they link to is unknown, so the run is no pass."""

from collections import defaultdict
from collections.abc import Callable

from unrot.model import Verdict
from unrot.reasons import Reason

_FAILURES = (
    Reason.BOT_WALL,
    Reason.CONNECTION_FAILED,
    Reason.DNS_FAILURE,
    Reason.PROXY_ERROR,
    Reason.RATE_LIMITED,
    Reason.SERVER_ERROR,
    Reason.TIMEOUT,
    Reason.TLS_ERROR,
    Reason.TOO_MANY_REDIRECTS,
)
# A site may mean to keep a few pages from visitors. When it refuses many, it is refusing the crawl.
_REFUSALS = (Reason.FORBIDDEN, Reason.LOGIN_REQUIRED, Reason.UNEXPECTED_STATUS)
_FEW_REFUSALS, _SMALL_SHARE = 2, 0.2
_HOST_IS_GONE = (Reason.REFUSED, Reason.NO_SUCH_HOST, Reason.LOCAL_ADDRESS)


def on_a_site_that_answered(verdict: Verdict) -> Verdict:
    """A host that served pages a moment ago has gone down. That says nothing of the link."""
    if verdict.reason in _HOST_IS_GONE:
        return Verdict.unsure(Reason.CONNECTION_FAILED, "the site stopped answering")
    return verdict


class UnreadPages:
    def __init__(self, *, signed_in: bool, may_render: bool) -> None:
        self._signed_in = signed_in
        self._may_render = may_render
        self.has_rendered = False  # whether a browser has run, so that nobody need be told to install one
        self._verdicts: dict[str, Verdict] = {}

    def add(self, page: str, verdict: Verdict) -> None:
        # With no detail, it is only a fragment that a script may build.
        is_unrendered = verdict.reason is Reason.NEEDS_JAVASCRIPT and bool(verdict.detail)
        if is_unrendered or verdict.reason in _FAILURES or verdict.reason in _REFUSALS:
            self._verdicts.setdefault(page, verdict)

    def forget(self, is_dispensable: Callable[[str], bool]) -> None:
        self._verdicts = {page: verdict for page, verdict in self._verdicts.items() if not is_dispensable(page)}

    def __contains__(self, page: str) -> bool:
        return page in self._verdicts

    @property
    def all_answered(self) -> bool:
        return all(verdict.status for verdict in self._verdicts.values())

    def describe(self, pages_read: int) -> tuple[list[str], list[str]]:
        """The problems, and the notes on pages that the site or the user means to go unread."""
        by_reason: dict[Reason, list[str]] = defaultdict(list)
        for page, verdict in sorted(self._verdicts.items()):
            by_reason[verdict.reason].append(page)
        problems, notes = [], []
        for reason, pages in by_reason.items():
            count = "1 page of the site was" if len(pages) == 1 else f"{len(pages):,} pages of the site were"
            line = f"{count} not read: {self._verdicts[pages[0]].describe()}, such as {pages[0]}"
            if reason is Reason.NEEDS_JAVASCRIPT and not self.has_rendered:
                line += f". To read such pages, {reason.advice}, or leave them out with --exclude"
            if self._is_on_purpose(reason, len(pages), pages_read):
                notes.append(line)
            else:
                problems.append(line)
        return problems, notes

    def _is_on_purpose(self, reason: Reason, unread: int, read: int) -> bool:
        if reason is Reason.LOGIN_REQUIRED and not self._signed_in:
            return True
        if reason is Reason.NEEDS_JAVASCRIPT:
            return not self._may_render
        return reason in _REFUSALS and (unread <= _FEW_REFUSALS or unread < _SMALL_SHARE * (read + unread))
