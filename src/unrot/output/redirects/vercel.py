"""Rules for `vercel.json`."""

import re
from collections.abc import Iterator

from unrot.output.json import dumps
from unrot.output.redirects.rules import Rule, rules_of
from unrot.results.audit import Audit
from unrot.urls import web

_PATTERN_SIGNS = r"[\\(){}:*+?]"  # of path-to-regexp, which reads both ends of a rule


def render(audit: Audit) -> Iterator[str]:
    yield '{"redirects": ['
    for number, rule in enumerate(rules_of(audit)):
        yield f"{',' if number else ''}\n  {dumps(_fields(rule))}"
    yield "\n]}\n"


def _fields(rule: Rule) -> dict[str, object]:
    origin = "" if rule.target.startswith("/") else web.origin_of(rule.target)
    path, question_mark, query = rule.target.removeprefix(origin).partition("?")
    destination = origin + web.escape(_PATTERN_SIGNS, path) + question_mark + web.escape(r"[():*?]", query)
    source = re.sub(_PATTERN_SIGNS, r"\\\g<0>", rule.path)
    fields: dict[str, object] = {"source": source, "destination": destination, "permanent": True}
    if rule.query:
        fields["has"] = [_condition(key, value) for key, value in rule.parameters]
    if rule.spared:
        fields["missing"] = [_condition(key, "") for key in rule.spared]
    return fields


def _condition(key: str, value: str) -> dict[str, str]:
    """Vercel reads the value as a regular expression."""
    condition = {"type": "query", "key": key}
    return condition | {"value": re.sub(r"[\\.^$*+?()\[\]{}|]", r"\\\g<0>", value)} if value else condition
