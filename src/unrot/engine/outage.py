"""Tells our own lack of a network from other people's dead hosts, without contacting any test host."""

from unrot.exchange import Failure, Observation
from unrot.model import Verdict
from unrot.reasons import Reason
from unrot.urls import web
from unrot.urls.addresses import is_near

_UNREACHED = (Failure.NO_SUCH_HOST, Failure.DNS, Failure.UNREACHABLE, Failure.PROXY, Failure.TIMEOUT)
_DOUBTED = (Reason.NO_SUCH_HOST, Reason.DNS_FAILURE, Reason.CONNECTION_FAILED, Reason.TIMEOUT)


class Outage:
    def __init__(self) -> None:
        self._reached = False
        self._unreached: dict[str, Failure] = {}

    def observe(self, reply: Observation) -> None:
        if self._reached or reply.failure is Failure.GUARDED:
            return
        host = web.parsed(reply.url).hostname or reply.url.removeprefix("mailto:")
        if reply.failure and is_near(host):
            return  # an example address, which fails anywhere
        if reply.failure in _UNREACHED and not (reply.private and reply.failure is Failure.TIMEOUT):
            self._unreached[host] = reply.failure
        else:
            self._reached = True

    @property
    def is_ours(self) -> bool:
        # Some systems say "no such host" when offline, but two dead domains in a short list are likelier.
        only_names = all(failure is Failure.NO_SUCH_HOST for failure in self._unreached.values())
        return not self._reached and len(self._unreached) >= (3 if only_names else 2)

    @property
    def problem(self) -> str:
        return (
            f"no network: none of {len(self._unreached)} hosts could be reached. For local links alone, use --offline"
        )


def excused(verdict: Verdict) -> Verdict:
    return Verdict.unsure(Reason.NO_NETWORK) if verdict.reason in _DOUBTED else verdict
