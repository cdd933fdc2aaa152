"""Rules for Netlify's `_redirects` file."""

from collections.abc import Iterator

from unrot.output.redirects.rules import Rule, commented, rules_of
from unrot.reasons import Reason
from unrot.results.audit import Audit
from unrot.urls import web

# A star is a wildcard, a colon starts a placeholder, and a hash sign starts a comment.
_SYNTAX = r"[*:#\s]"


def render(audit: Audit) -> Iterator[str]:
    yield "# Put this above the other rules in _redirects.\n"
    for rule in rules_of(audit):
        if web.unescape(rule.target.partition("?")[0]).rstrip("/") == web.unescape(rule.path).rstrip("/"):
            yield f"# {rule.remark}: left out, since Netlify takes its two addresses for one, and would loop\n"
        else:
            yield from commented(rule, [_line(rule)])


def _line(rule: Rule) -> str:
    parameters = [one if "=" in one else f"{one}=" for one in (rule.query or "").split("&") if one]
    old = [web.escape(_SYNTAX, part) for part in (rule.path, *parameters)]
    origin = "" if rule.target.startswith("/") else web.origin_of(rule.target)
    target = origin + web.escape("[*:]", rule.target.removeprefix(origin))
    # Without the `!`, a file at the old address would be served in place of the redirect.
    is_shadowed = bool(rule.query) or rule.address.verdict.reason is not Reason.LOST
    return "  ".join([*old, target, "301!" if is_shadowed else "301"])
