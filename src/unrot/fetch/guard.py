"""Resolves each name once and vets its addresses. The connection is pinned to them, so DNS cannot change its mind."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import ip_address
from typing import NamedTuple, TypeAlias

from unrot.exchange import Failure
from unrot.fetch.threads import in_thread
from unrot.urls.addresses import Address, Reach, literal, reach_of
from unrot.urls.web import is_under

Resolver: TypeAlias = Callable[[str], Awaitable[Sequence[str]]]  # raises socket.gaierror, as getaddrinfo does
_NO_SUCH_NAME = {socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME)}
_LOOKUPS_AT_ONCE = 32


class Route(NamedTuple):
    addresses: tuple[Address, ...] = ()
    private: bool = False
    failure: Failure | None = None


async def system_resolver(name: str) -> list[str]:
    found = await in_thread(lambda: socket.getaddrinfo(name.encode(), None, type=socket.SOCK_STREAM))
    return [str(entry[4][0]) for entry in found]


class Guard:
    def __init__(self, resolver: Resolver, timeout: float) -> None:
        self._resolver = resolver
        self._timeout = timeout
        self._routes: dict[str, Route] = {}
        self._lookups: dict[tuple[str, int], asyncio.Task[Route]] = {}
        self._turns = asyncio.Semaphore(_LOOKUPS_AT_ONCE)

    async def route(self, name: str, attempt: int = 0) -> Route:
        """Only a temporary failure is looked up again, once for each round of retries."""
        if name in self._routes:
            return self._routes[name]
        if address := literal(name):
            route = vet([address])
        elif is_under(name, "localhost"):  # RFC 6761, 6.3
            route = vet([ip_address("127.0.0.1"), ip_address("::1")])
        else:
            if (name, attempt) not in self._lookups:
                self._lookups[name, attempt] = asyncio.create_task(self._look_up(name))
            route = await self._lookups[name, attempt]
        return route if route.failure is Failure.DNS else self._routes.setdefault(name, route)

    async def _look_up(self, name: str) -> Route:
        try:
            async with self._turns, asyncio.timeout(self._timeout):
                return vet([ip_address(text.partition("%")[0]) for text in await self._resolver(name)])
        except OSError as error:
            gone = isinstance(error, socket.gaierror) and error.errno in _NO_SUCH_NAME
            return Route(failure=Failure.NO_SUCH_HOST if gone else Failure.DNS)


def vet(addresses: Sequence[Address]) -> Route:
    """A name with public addresses is reached through those alone."""
    for reach in (Reach.PUBLIC, Reach.PRIVATE):
        if allowed := tuple(address for address in dict.fromkeys(addresses) if reach_of(address) is reach):
            return Route(allowed, private=reach is Reach.PRIVATE)
    return Route(failure=Failure.GUARDED if addresses else Failure.NO_SUCH_HOST)
