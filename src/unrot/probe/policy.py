"""The settings that the rules use, and the shapes that they share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from unrot.config.values import HostSettings
from unrot.exchange import Observation, Request
from unrot.model import Verdict
from unrot.urls import web


@dataclass(frozen=True, slots=True)
class Policy:
    retries: int = 3
    retry_wait: float = 0.5
    longest_wait: float = 60.0
    redirects: int = 20
    accept: frozenset[int] = frozenset()
    hosts: Mapping[str, HostSettings] = field(default_factory=dict)
    require_https: bool = False
    github_token: bool = False
    github_owner: str = ""  # of the repository being checked, in lower case
    excludes: Callable[[str], bool] = lambda url: False


def host_settings(hosts: Mapping[str, HostSettings], url: str) -> HostSettings:
    """A host is named by its origin, by name and port, or by name alone."""
    if not hosts:
        return _NO_SETTINGS
    parts = web.parsed(url)
    return hosts.get(parts.origin) or hosts.get(parts.host) or hosts.get(parts.hostname) or _NO_SETTINGS


_NO_SETTINGS = HostSettings()


class Landing(NamedTuple):
    """Where a link ends, less its fragment."""

    verdict: Verdict
    page: Observation
    rule: str
    keeps_fragment: bool = True  # False when a redirect named a fragment of its own


Trail: TypeAlias = Sequence[Observation]  # one errand's observations, in order; never empty
Rule: TypeAlias = Callable[[Trail, Policy], Request | Verdict | None]
