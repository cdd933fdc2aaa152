"""The formats of `unrot redirects`: reports, and the rules that a server lacks."""

from collections.abc import Iterator

from unrot.output.formats import FORMATS
from unrot.output.terminal import Style
from unrot.results.audit import Audit


def render(format: str, audit: Audit, style: Style) -> Iterator[str]:
    chosen = FORMATS[format]
    if format == "csv":  # Unlike a check's table, this one has more rows under --all.
        chosen = chosen._replace(is_styled=True)
    return chosen.render_with(chosen.audit, audit, style)
