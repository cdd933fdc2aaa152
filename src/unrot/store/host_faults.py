"""Tells a fault of a whole host from that of one page."""

from unrot.reasons import Reason
from unrot.results.history import Fault, host_of

_HOST_IS_GONE = (Reason.NO_SUCH_HOST, Reason.REFUSED, Reason.PARKED, Reason.BAD_CERTIFICATE, Reason.DNS_FAILURE)
_NO_ANSWER = (Reason.TIMEOUT, Reason.CONNECTION_FAILED)
_NO_ANSWER_BEHIND_A_PROXY = (502, 503, 504, 521, 522, 523, 524)  # The last four are Cloudflare's.


def failing_host(fault: Fault) -> str | None:
    """The link's host, while the link fails for a fault of that whole host."""
    verdict = fault.verdict
    if not fault.is_failing or verdict.final_url:  # After a redirect, the fault is another host's.
        return None
    has_no_answer = verdict.reason in _NO_ANSWER or verdict.status in _NO_ANSWER_BEHIND_A_PROXY
    # One page that hangs says nothing of a host that answers for others.
    if verdict.reason in _HOST_IS_GONE or (has_no_answer and not (fault.host_answers or fault.internal)):
        return host_of(fault.url) or None
    return None
