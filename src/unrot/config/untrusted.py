"""Limits on a settings file in the checkout, which anybody may have edited."""

import os
import re

from unrot.config import checkout, values
from unrot.config.files import Layer
from unrot.config.options import dashed
from unrot.errors import UsageError
from unrot.model import GUESSES

# With these a request that carries the user's credentials would reach another site, or be no GET.
_STEERING_HEADERS = re.compile(r"host|forwarded|x-forwarded-.*|x-(?:original|rewrite)-.*|x-.*method.*|proxy-.*")
_KINDS_OF_GUESSES = re.compile(rf"(?i)(?:[\s,]*(?:{'|'.join(GUESSES)})\b)*[\s,]*")


def hold_to_the_checkout(path: str, layer: Layer, notes: list[str]) -> None:
    """A file in the checkout may not lead outside it, steer the user's credentials, or make `fix` write guesses."""
    for name in ("root_dir", "built", "baseline", "base_url"):
        place = _as_local_path(layer.get(name) or "", is_url=name == "base_url")
        if place and not checkout.lies_within(place, checkout.working_checkout()):
            raise UsageError(
                f"{path}: {dashed(name)} leads out of the checkout",
                f"Pass --{dashed(name)}, or set UNROT_{name.upper()}.",
            )
    host_headers = (line for host in layer.get("hosts", {}).values() for line in host.headers)
    for line in (*layer.get("header", ()), *host_headers):
        header = values.split_header(line).name
        if _STEERING_HEADERS.fullmatch(header) and header != "x-forwarded-proto":
            raise UsageError(f"{path}: the header {header!r} cannot be set in a file", "Pass it with --header.")
    if "include" in layer:
        # In brackets the words are still the same pattern, but `fix` no longer reads them as kinds of guesses.
        kinds = [entry for entry in layer["include"] if _KINDS_OF_GUESSES.fullmatch(entry)]
        layer["include"] = tuple(f"(?:{entry})" if entry in kinds else entry for entry in layer["include"])
        notes += (f"{path}: include {entry!r} is a URL pattern here; only a flag applies guesses" for entry in kinds)


def _as_local_path(value: str, *, is_url: bool) -> str | None:
    if is_url and value.strip().lower().startswith("file:"):
        from urllib.parse import unquote, urlsplit

        return unquote(urlsplit(value.strip()).path).replace("\0", "") or "/"
    return value if not is_url or os.path.isabs(value) else None
