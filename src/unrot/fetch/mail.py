"""Whether a domain takes mail, by DNS alone (RFC 5321 section 5, RFC 7505). No mail server is contacted."""

import dns.asyncresolver
import dns.exception
import dns.name
import dns.resolver

from unrot.exchange import Failure


async def mail_failure(
    domain: str, timeout: float, resolver: dns.asyncresolver.Resolver | None = None
) -> Failure | None:
    try:
        resolver = resolver or dns.asyncresolver.get_default_resolver()
        for kind in ("MX", "A", "AAAA"):
            answer = await resolver.resolve(f"{domain}.", kind, lifetime=timeout, raise_on_no_answer=False)
            if answer.rrset:
                null = kind == "MX" and all(record.exchange == dns.name.root for record in answer.rrset)
                return Failure.NO_MAIL if null else None
    except dns.resolver.NXDOMAIN:
        return Failure.NO_SUCH_HOST
    except (dns.exception.DNSException, OSError):
        return Failure.DNS
    return Failure.NO_MAIL
