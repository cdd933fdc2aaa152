"""What was typed into a form, and what is wrong with it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Upload(NamedTuple):
    name: str
    data: bytes


class Form:
    """A page that is given a form with errors shows each beside its field, with everything as it was typed."""

    def __init__(self, values: Mapping[str, str] | None = None, upload: Upload | None = None) -> None:
        self.values = dict(values or {})
        self.upload = upload
        self.errors: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def read(self, name: str, parse: Callable[[str], T], fallback: T) -> T:
        """`parse` raises ValueError with a sentence for the user. The fallback lets the other fields be checked too."""
        try:
            return parse(self[name].strip())
        except ValueError as error:
            self.errors[name] = str(error)
            return fallback
