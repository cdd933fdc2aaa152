"""What the user has entrusted to a run: the URLs that they named, their credentials, and so what is secret."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from unrot.config.options import AccessOptions
from unrot.config.settings import Settings
from unrot.urls import web
from unrot.urls.secrets import Redactor, SessionIds, secrets_in_named_url

if TYPE_CHECKING:
    from unrot.fetch.credentials import Credentials


class Access:
    def __init__(
        self,
        settings: Settings,
        named_urls: Sequence[str] = (),
        *,
        origins: Collection[str] | None = None,
        typed_urls: Sequence[str] = (),
    ) -> None:
        """Credentials that name no origin go to `origins`, which are those of the named URLs unless given.

        `typed_urls` are what the user typed, where a remap has made the named URLs of them.
        """
        self.named_urls = named_urls
        self.sites = {web.parsed(url).origin for url in named_urls}  # A crawl adds where its start page redirects.
        self.origins = frozenset(self.sites if origins is None else origins)
        self.options = settings.group(AccessOptions)
        self._settings = settings
        self._typed_urls = typed_urls
        self._session_ids = SessionIds()
        self._has_credentials = bool(settings.header or settings.basic_auth or settings.cookie_jar or settings.hosts)

    @cached_property
    def credentials(self) -> "Credentials":
        from unrot.fetch.credentials import Credentials

        return Credentials(self.options, self._settings.hosts, self.origins, self._session_ids)

    @property
    def signs_in(self) -> Callable[[str], bool] | None:
        """Says whether an origin gets the user's credentials. It is None if no request can carry any."""
        return self.credentials.sign_in if self._has_credentials and not self._settings.offline else None

    def redact(self, text: str) -> str:
        return self._session_ids.redact(self._redactor(text))

    @cached_property
    def _redactor(self) -> Redactor:
        settings = self._settings
        secrets = [secret for url in (*self.named_urls, *self._typed_urls) for secret in secrets_in_named_url(url)]
        secrets += filter(None, (settings.github_token, settings.token, settings.traffic_token, settings.webhook))
        if self._has_credentials:
            from unrot.fetch.credentials import secrets_of

            secrets += secrets_of(self.options, settings.hosts)
        return Redactor(secrets)
