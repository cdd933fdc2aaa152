"""Hashes passwords with Argon2, and slows down whoever guesses them."""

import hashlib
import hmac
import math
import threading
import time
from functools import cached_property

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from unrot.server.refusal import Refusal

SHORTEST_PASSWORD = 10
_FREE_GUESSES = 5  # for one name
_FREE_GUESSES_IN_ALL = 30  # A whole office may share one address.
_FORGOTTEN_AFTER = 3600  # seconds
_FIRST_PAUSE = 4  # seconds
_LONGEST_PAUSE = 900
_MOST_GUESSERS = 10_000
_OLD_PREFIX = "scrypt:"


class Passwords:
    """Keeps how many wrong passwords each client has sent, for each name and in all, and until when it must wait.

    Past its free guesses a client waits, twice as long each time. Signing in under one name clears no other count.
    A hash takes 64 MB, so one is made at a time.
    """

    def __init__(self, hasher: PasswordHasher | None = None) -> None:
        self._hasher = hasher or PasswordHasher()
        self._turn = threading.Lock()
        self._wrong: dict[tuple[str, str | None], tuple[int, float]] = {}

    def hash(self, password: str) -> str:
        with self._turn:
            return self._hasher.hash(password)

    def is_outdated(self, stored: str) -> bool:
        return stored.startswith(_OLD_PREFIX) or self._hasher.check_needs_rehash(stored)

    def is_right(self, client: str, name: str, password: str, stored: str | None) -> bool:
        """A name with no password takes as long as any other, so that nobody can learn which names exist."""
        if not self._turn.acquire(timeout=3):
            raise Refusal(429, "too many sign-ins at once", retry_after="3")
        try:
            for_the_name, in_all = (client, name.casefold()[:100]), (client, None)
            until = max(self._wrong.get(guesser, (0, 0.0))[1] for guesser in (for_the_name, in_all))
            if (wait := math.ceil(until - time.monotonic())) > 0:
                raise Refusal(429, f"too many wrong passwords. Try again in {wait} s", retry_after=str(wait))
            if self._matches(password, stored or self._decoy) and stored:
                self._wrong.pop(for_the_name, None)
                return True
            self._count_wrong(for_the_name, _FREE_GUESSES)
            self._count_wrong(in_all, _FREE_GUESSES_IN_ALL)
            return False
        finally:
            self._turn.release()

    def _count_wrong(self, guesser: tuple[str, str | None], free: int) -> None:
        now = time.monotonic()
        count, until = self._wrong.pop(guesser, (0, now))
        count = count + 1 if now - until < _FORGOTTEN_AFTER else 1
        pause = min(_LONGEST_PAUSE, _FIRST_PAUSE * 2 ** (count - free)) if count >= free else 0
        self._wrong[guesser] = (count, now + pause)
        if len(self._wrong) > _MOST_GUESSERS:
            del self._wrong[next(iter(self._wrong))]

    @cached_property
    def _decoy(self) -> str:
        return self._hasher.hash("")

    def _matches(self, password: str, stored: str) -> bool:
        if stored.startswith(_OLD_PREFIX):
            _, salt, key = stored.split(":")
            tried = hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**15, r=8, p=3, maxmem=2**26)
            return hmac.compare_digest(tried.hex(), key)
        try:
            return self._hasher.verify(stored, password)
        except (VerificationError, InvalidHashError):
            return False
