"""Rules for nginx. An `if` in the server block comes before every location, and never clashes with one."""

from collections.abc import Iterator

from unrot.output.redirects.rules import commented, request_pattern, rules_of
from unrot.results.audit import Audit


def render(audit: Audit) -> Iterator[str]:
    yield "# Include this at the top of the site's server block.\n"
    for rule in rules_of(audit):
        target = f"{rule.target}$is_args$args" if rule.hands_query_on else rule.target
        yield from commented(rule, [f'if ($request_uri ~ "^{request_pattern(rule)}$") {{ return 301 "{target}"; }}'])
