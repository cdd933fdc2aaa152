"""Reads `Retry-After` and the rate-limit headers. Hosts reuse each other's names, so a value's form decides."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from unrot.exchange import Observation

_PREFIXES = ("ratelimit-", "x-ratelimit-", "x-rate-limit-")
QUOTA_HEADERS = frozenset({"ratelimit", *(f"{prefix}remaining" for prefix in _PREFIXES)})
_NUMBER = r"\d{1,15}(?:\.\d+)?"
_EPOCH = 10**9  # No host asks for a wait of 31 years, so a larger number is a point in time.
_SECONDARY_LIMIT_WAIT = 60  # seconds, and more each time. GitHub may ban a client that comes back sooner.


class Quota(NamedTuple):
    remaining: int
    reset_in: float | None


def retry_after(reply: Observation) -> float | None:
    return _seconds_until(reply, reply.headers.get("retry-after", ""))


def read_quota(reply: Observation) -> Quota | None:
    """The tightest limit that the reply announces."""
    headers = reply.headers
    if headers.get("age", "0") != "0":
        return None  # The reply came from a cache, so its quota is old, and may be another client's.
    quotas = _structured(reply)
    for prefix in _PREFIXES:
        if remaining := re.match(_NUMBER, headers.get(f"{prefix}remaining", "")):
            resets = (headers.get(prefix + name, "") for name in ("reset-after", "reset", "resettime", "next"))
            waits = (_seconds_until(reply, reset) for reset in resets)
            quotas.append(Quota(int(float(remaining[0])), next((wait for wait in waits if wait is not None), None)))
    return min(quotas, key=lambda quota: (quota.remaining, -(quota.reset_in or 0)), default=None)


def asked_wait(reply: Observation, refusals: int = 1) -> float | None:
    """How long the host wants us to stay away after so many refusals. `Retry-After` wins over a quota's reset."""
    if (wait := retry_after(reply)) is not None:
        return wait
    quota = read_quota(reply)
    if quota and not quota.remaining:
        return quota.reset_in
    is_githubs = reply.request.token or re.search(rb"secondary rate limit|abuse detection mechanism", reply.body)
    if is_githubs and is_throttled(reply):
        return _SECONDARY_LIMIT_WAIT * 2.0 ** (min(refusals, 10) - 1)
    return None


def is_throttled(reply: Observation) -> bool:
    """GitHub and others refuse with 403 where 429 is meant. So does a host that has blocked us until we gave up."""
    if reply.status != 403:
        return reply.status == 429
    if reply.gave_up:
        return True
    quota = read_quota(reply)
    return bool(quota and not quota.remaining) or "retry-after" in reply.headers or b"rate limit" in reply.body[:600]


def _structured(reply: Observation) -> list[Quota]:
    """The IETF's one `RateLimit` field: `limit=9, remaining=5, reset=2`, or a list of `"name";r=5;t=2`."""
    field = reply.headers.get("ratelimit", "")
    if remaining := re.search(rf"\bremaining=({_NUMBER})", field):
        reset = re.search(rf"\breset=({_NUMBER})", field)
        return [Quota(int(float(remaining[1])), float(reset[1]) if reset else None)]
    policies = re.split(r"[,\n]", reply.headers.get("ratelimit-policy", ""))
    other_units = {policy.partition(";")[0].strip() for policy in policies if re.search(r'qu="(?!request)', policy)}
    quotas = []
    for item in re.split(r"[,\n]", field):
        remaining, reset = (re.search(rf";\s*{key}=({_NUMBER})", item) for key in "rt")
        if remaining and item.partition(";")[0].strip() not in other_units:
            quotas.append(Quota(int(float(remaining[1])), float(reset[1]) if reset else None))
    return quotas


def _seconds_until(reply: Observation, value: str) -> float | None:
    """A time is compared with the host's own clock, which may differ from ours."""
    value = value.partition("\n")[0].strip()
    if re.fullmatch(_NUMBER, value):
        if (number := float(value)) < _EPOCH:
            return number
        moment: float | None = number / 1000 if number > 1000 * _EPOCH else number
    else:
        moment = _timestamp(value)
    if moment is None:
        return None
    return max(0.0, moment - (_timestamp(reply.headers.get("date", "")) or reply.at))


def _timestamp(value: str) -> float | None:
    if not value:
        return None
    from email.utils import parsedate_to_datetime

    try:
        moment = datetime.fromisoformat(value) if value[:4].isdigit() else parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
