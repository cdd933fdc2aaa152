"""What the operator has chosen. Nothing that is typed in a browser can change it."""

from collections.abc import Sequence
from typing import NamedTuple


class Config(NamedTuple):
    db: str
    allow_private: bool = False
    traffic_hosts: Sequence[str] = ()  # where the server's traffic key may go, besides Plausible and Google
    mail_server: str | None = None
    mail_from: str | None = None

    @property
    def can_mail(self) -> bool:
        return bool(self.mail_server and self.mail_from)
