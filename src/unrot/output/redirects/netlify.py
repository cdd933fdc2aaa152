"""Rules for Netlify's `_redirects` file."""

import re
from collections.abc import Iterator

from unrot.output.redirects.rules import Rule, commented, rules_of
from unrot.reasons import Reason
from unrot.results.audit import Audit
from unrot.urls import web

# A star at the end of a step is a wildcard, a colon at its start makes a placeholder, and # starts a comment.
_SYNTAX_IN_PATH = r"\*(?=/|$)|(?<=/):|[#\s]"
# Netlify compares a query's decoded parts, and its file has no way to escape them.
_PLAIN_PARAMETER = re.compile(r"[^\s#=/:\ufffd][^\s#=\ufffd]*=[^\s#=:\ufffd][^\s#=\ufffd]*")


def render(audit: Audit) -> Iterator[str]:
    yield "# Put this above the other rules in _redirects.\n"
    for rule in rules_of(audit):
        if obstacle := _obstacle(rule):
            yield f"# {web.escape('[^!-~]', rule.old)}: left out, since {obstacle}\n"
        else:
            yield from commented(rule, [_line(rule)])


def _parameters(rule: Rule) -> list[str]:
    return [f"{name}={value}" for name, value in rule.parameters]


def _obstacle(rule: Rule) -> str | None:
    if rule.spared:
        return "its rule would also catch another page with the same path"
    if not all(_PLAIN_PARAMETER.fullmatch(one) and one.isprintable() for one in _parameters(rule)):
        return "this file cannot spell its query"
    path, _, query = rule.target.partition("#")[0].partition("?")
    if web.unescape(path).rstrip("/") == web.unescape(rule.path).rstrip("/") and not (query and rule.query):
        return "Netlify takes its target for the same address, and would loop"
    return None


def _line(rule: Rule) -> str:
    origin = "" if rule.target.startswith("/") else web.origin_of(rule.target)
    target = origin + web.escape("[*:]", rule.target.removeprefix(origin))
    # Without the `!`, a file at the old address would be served in place of the redirect.
    is_shadowed = bool(rule.query) or rule.address.verdict.reason is not Reason.LOST
    return "  ".join(
        [web.escape(_SYNTAX_IN_PATH, rule.path), *_parameters(rule), target, "301!" if is_shadowed else "301"]
    )
