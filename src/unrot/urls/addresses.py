"""What kind of place a host name or an IP address stands for."""

from enum import Enum, auto
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TypeAlias

from unrot.urls.web import is_under

Address: TypeAlias = IPv4Address | IPv6Address

# RFC 2606, and the ranges that RFC 5737 and RFC 3849 keep for documentation.
_EXAMPLE_NAMES = ("example.com", "example.net", "example.org", "example.edu", "example", "invalid", "test")
_EXAMPLE_PREFIXES = ("192.0.2.", "198.51.100.", "203.0.113.", "[2001:db8:")
_INTERNAL_NAMES = ("local", "localdomain", "internal", "intranet", "lan", "home", "corp", "home.arpa", "svc")
# Clouds hand out credentials here, although these are not link-local.
_METADATA = ("fd00:ec2::254", "100.100.100.200")


class Reach(Enum):
    PUBLIC = auto()
    PRIVATE = auto()
    FORBIDDEN = auto()  # link-local, metadata and multicast


def reach_of(address: Address) -> Reach:
    if isinstance(address, IPv6Address):
        if address in ip_network("64:ff9b::/96") or 1 < int(address) < 2**32:  # NAT64, and the old ::a.b.c.d
            address = IPv4Address(int(address) % 2**32)
        elif address.is_site_local:
            return Reach.PRIVATE
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    if address.is_link_local or address.is_multicast or str(address) in _METADATA:
        return Reach.FORBIDDEN
    return Reach.PUBLIC if address.is_global else Reach.PRIVATE


@lru_cache(maxsize=4096)
def literal(hostname: str) -> Address | None:
    try:
        return ip_address(hostname.strip("[]"))
    except ValueError:
        return None


def is_example(hostname: str) -> bool:
    return is_under(hostname, *_EXAMPLE_NAMES) or (hostname.startswith(_EXAMPLE_PREFIXES) and bool(literal(hostname)))


def is_localhost(hostname: str) -> bool:
    """The ways in which a manual says "your own machine"."""
    return hostname in ("127.0.0.1", "[::1]", "0.0.0.0", "[::]") or is_under(hostname, "localhost")


def is_internal(hostname: str) -> bool:
    """Whether the host means something only inside some network, which may not be ours."""
    if address := literal(hostname):
        return reach_of(address) is not Reach.PUBLIC and not address.is_loopback
    return "." not in hostname.rstrip(".") or is_under(hostname, *_INTERNAL_NAMES)


def is_near(hostname: str) -> bool:
    """Whether the name stands for the reader's own machine or network, and so for nothing on the web."""
    return is_localhost(hostname) or is_internal(hostname)
