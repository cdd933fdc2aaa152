"""What `unrot redirects` finds: a verdict for each old address of a site."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from unrot.model import Outcome, Suggestion, Verdict
from unrot.results.redaction import redacted_verdict


class Hop(NamedTuple):
    """One request on the way from an old address to where it ends."""

    status: int | None  # None if no answer came
    url: str


class Address(NamedTuple):
    url: str  # as it is sent, and a path from the site's root where the site's address is not known
    verdict: Verdict
    suggestion: Suggestion | None = None  # where it should lead: a path from the host's root, or a URL
    views: int | None = None  # None where the traffic is not known
    hops: tuple[Hop, ...] | None = None  # None unless a live site was asked
    source: str = ""  # the file that published it, or that holds its rule
    line: int | None = None  # in that file


class Audit(NamedTuple):
    addresses: tuple[Address, ...]  # every one, in the order in which they are shown
    problems: tuple[str, ...] = ()  # what made the audit incomplete
    notes: tuple[str, ...] = ()  # what was passed over on purpose
    advice: tuple[str, ...] = ()  # lines for the end of the text, such as what was written or is left to add
    is_interrupted: bool = False

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(address.verdict.outcome for address in self.addresses)

    def redacted(self, redact: Callable[[str], str]) -> "Audit":
        return self._replace(
            addresses=tuple(_redacted(address, redact) for address in self.addresses),
            problems=tuple(map(redact, self.problems)),
            notes=tuple(map(redact, self.notes)),
            advice=tuple(map(redact, self.advice)),
        )


def _redacted(address: Address, redact: Callable[[str], str]) -> Address:
    url = redact(address.url)
    suggestion = address.suggestion
    # With a secret taken out of either end, a redirect would not work.
    if suggestion and (url != address.url or redact(suggestion.link) != suggestion.link):
        suggestion = None
    return address._replace(
        url=url,
        verdict=redacted_verdict(address.verdict, redact),
        suggestion=suggestion,
        hops=address.hops and tuple(Hop(hop.status, redact(hop.url)) for hop in address.hops),
    )
