"""The formats of `unrot redirects`: reports, and the rules that a server lacks."""

from collections.abc import Iterator

from unrot.output.formats import FORMATS
from unrot.output.terminal import Style
from unrot.results.audit import Audit


def render(format: str, audit: Audit, style: Style) -> Iterator[str]:
    chosen = FORMATS[format]
    return chosen.render_with(chosen.audit, audit, style)
