"""Which links a run leaves alone, so that it leaves a site as it found it.

The rules hold on the sites that the user named, and on any origin that gets the user's credentials. A URL that the
user typed is always requested.
"""

from collections.abc import Callable, Collection
from functools import lru_cache

from unrot.model import Verdict
from unrot.reasons import Reason
from unrot.urls import web
from unrot.urls.page_paths import site_name


class HarmGuard:
    def __init__(
        self,
        named_urls: Collection[str],
        own_hosts: Collection[str] = (),
        signs_in: Callable[[str], bool] | None = None,
    ) -> None:
        """`signs_in` says whether an origin gets the user's credentials. It is None if the run has none."""
        self._named = {web.split_credentials(url)[0] for url in named_urls}
        self._logins = {web.parsed(url).origin for url in named_urls if web.parsed(url).has_credentials()}
        self._sites = {_site_of(url) for url in (*named_urls, *own_hosts)}
        self._signs_in = signs_in
        self.harmless: set[str] = set()  # the URLs that are known to be safe, unless they are marked nofollow
        self._verdicts: dict[tuple[str, bool], Verdict | None] = {}  # for all the others
        self.is_needed = bool(self._sites or signs_in)

    def add_site(self, url: str) -> None:
        """For the address to which the start page redirects."""
        self._sites.add(_site_of(url))
        self.is_needed = True
        self.harmless.clear()
        self._verdicts.clear()

    def is_signed_in(self, origin: str) -> bool:
        return origin in self._logins or bool(self._signs_in and self._signs_in(origin))

    def judge(self, url: str, *, nofollow: bool = False) -> Verdict | None:
        """None for a URL that is safe to request."""
        if url in self.harmless and not nofollow:
            return None
        if (url, nofollow) not in self._verdicts:
            verdict = self._judge(url, nofollow)
            if verdict is None and not nofollow:
                self.harmless.add(url)
                return None
            self._verdicts[url, nofollow] = verdict
        return self._verdicts[url, nofollow]

    def _judge(self, url: str, nofollow: bool) -> Verdict | None:
        if not url.startswith(web.WEB):
            return None
        url = web.split_credentials(url)[0]
        origin = web.origin_of(url)
        signed_in = self.is_signed_in(origin)
        if url in self._named or not (signed_in or _site_of(origin) in self._sites):
            return None
        cause = self._cause(url, nofollow, signed_in)
        return Verdict.skipped(Reason.RISKY_LINK, cause) if cause else None

    def _cause(self, url: str, nofollow: bool, signed_in: bool) -> str | None:
        from unrot.resolve import actions

        if "?" in url:
            # A preview may pass the token of its start URL on to every link.
            typed = [parameter for named in self._named for parameter in actions.parameters_of(named)]
            if cause := actions.csrf_token_in(url, typed) or actions.action_in_query(url, signed_in=signed_in):
                return cause
            if nofollow:
                return "it is marked nofollow, and has a query"
        if signed_in and actions.is_admin_area(url) and not any(map(actions.is_admin_area, self._named)):
            return "it is in the admin area"
        return actions.action_in_path(url, signed_in=signed_in)


@lru_cache(maxsize=4096)
def _site_of(url: str) -> str:
    """http and https are one site, and so are a host and its `www.`; another port is another program."""
    parsed = web.parse(url if "://" in url else f"http://{url}")
    return f"{site_name(url)}:{parsed.port}" if parsed else url
