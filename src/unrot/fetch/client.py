"""Sets up the HTTP client in one way for link checks and for services, so that they trust the same authorities."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import wreq
from wreq import exceptions

from unrot.errors import UsageError
from unrot.urls import web
from unrot.urls.addresses import Address

ERRORS = tuple(getattr(exceptions, name) for name in exceptions.__all__)
CONNECTION_ERRORS = (exceptions.ConnectionError, exceptions.ProxyConnectionError, exceptions.TlsError)


def new_client(
    origin: str, addresses: Sequence[Address], proxy: str | None, *, verify: bool = True, **options: Any
) -> wreq.Client:
    """A client for one origin, which connects to the proxy or else to these addresses, and follows no redirect."""
    is_secure = origin.startswith("https:")
    if proxy:
        options["proxies"] = [wreq.Proxy.all(proxy)]
    else:
        pinned = wreq.DnsOptions(system_dns=True)
        pinned.add_resolve(web.parsed(as_sent(origin)).hostname, addresses)
        options |= {"no_proxy": True, "dns_options": pinned}
    if is_secure or (proxy or "").startswith("https:"):
        from unrot.fetch.trust import trust_variables

        options["tls_verify"] = _roots(trust_variables()) if verify else False
        options.setdefault("tls_verify_hostname", verify)
    return wreq.Client(runtime=_runtime(is_secure, os.getpid()), **options)


def as_sent(url: str) -> str:
    """A host's final dot is no part of its name in TLS (RFC 6066, 3), but the client would look for it there."""
    if not url.startswith("https:") or not web.origin_of(url).removeprefix("https:").partition(":")[0].endswith("."):
        return url
    parts = web.parsed(url)
    parts.hostname = parts.hostname.removesuffix(".")
    return parts.href


@lru_cache(maxsize=1)
def _roots(_variables: object) -> wreq.CertStore | bool:
    from unrot.fetch.trust import system_roots

    roots = system_roots()
    try:
        return wreq.CertStore.from_pem_stack(roots.encode()) if roots else True
    except ERRORS:
        raise UsageError("a trusted certificate is damaged", "Check SSL_CERT_FILE and SSL_CERT_DIR.") from None


@lru_cache
def _runtime(tls: bool, _process: int) -> wreq.Runtime:
    """A second thread for TLS needs a core of its own: on two cores, 20,000 URLs take as long with one thread.

    Threads that share no work take 24 µs for a request, against 28.

    No thread survives a fork, so each process has its own.
    """
    has_spare_core = (os.cpu_count() or 1) > 2
    return wreq.Runtime(workers=2 if tls and has_spare_core else 1, work_steal=False)
