"""Redirects and rewrites in the syntax of path-to-regexp, as Next.js and Mintlify write them: `/old/:slug*`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from unrot import lazy
from unrot.urls import paths

_PARAMETER = lazy.pattern(
    r"(?P<slash>/)?(?:(?::(?P<name>[A-Za-z_]\w*)|(?=\())"
    r"(?:\((?P<rule>(?:[^()]|\([^()]*+\))*+)\))?(?P<repeat>[*+?])?|(?P<star>\*))"
)
_PLAIN_CHOICES = lazy.pattern(r"[\w/|-]+")
# Each parameter multiplies the time that a match may take by the length of the URL.
_MOST_PARAMETERS = 4
_LONGEST_URL = 400


class Destination(NamedTuple):
    url: str
    is_sure: bool = True  # whether the rule is known to apply, and to lead there


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    names: list[str]  # of its groups, with "*" for a bare star
    destination: Destination


def has_parameters(url: str) -> bool:
    return re.search(r":[A-Za-z_]|\*", url.partition("#")[0]) is not None


class RouteRules:
    def __init__(self, rules: Iterable[tuple[str, Destination]]) -> None:
        self._exact: dict[str, Destination] = {}
        self._rules: dict[str, list[tuple[int, _Rule]]] = {}  # by the folder before the first parameter, with its rank
        for rank, (written, destination) in enumerate(rules):
            source = "/" + re.sub(r"[{}\\]", "", written).strip("/")
            parameters = list(_PARAMETER.finditer(source))
            if not parameters:
                self._exact.setdefault(source.lower(), destination)
            elif len(parameters) <= _MOST_PARAMETERS:
                folder = source[: parameters[0].end("slash") if parameters[0]["slash"] else parameters[0].start()]
                listed = self._rules.setdefault(folder.rpartition("/")[0].lower() or "/", [])
                listed.append((rank, _compiled(source, parameters, destination)))

    def destination_of(self, url: str) -> Destination | None:
        path = "/" + url.strip("/")
        if exact := self._exact.get(path.lower()):
            return exact
        folders = paths.ancestors(path.lower()) if len(path) <= _LONGEST_URL else ()
        for _, rule in sorted(ranked for folder in folders for ranked in self._rules.get(folder, ())):
            if match := rule.pattern.fullmatch(path):
                values = dict(zip(rule.names, match.groups(""), strict=True))
                return rule.destination._replace(url=_filled(rule.destination.url, values))
        return None


def _filled(url: str, values: dict[str, str]) -> str:
    return re.sub(r":([A-Za-z_]\w*)[*+?]?|\*", lambda name: values.get(name[1] or "*", name[0]), url)


def _compiled(source: str, parameters: list[re.Match[str]], destination: Destination) -> _Rule:
    """A rule's own regular expression is not run, since it could take any time. A match is then not sure."""
    pattern, position = "", 0
    for parameter in parameters:
        rule, repeat = parameter["rule"], parameter["repeat"]
        if rule and _PLAIN_CHOICES.fullmatch(rule):
            value = rule
        elif rule or parameter["star"]:
            value = ".*"
            if rule not in (None, ".*", ".+"):
                destination = destination._replace(is_sure=False)
        else:
            value = ".+" if repeat in ("*", "+") else "[^/]+"
        optional = "?" if repeat in ("*", "?") or parameter["star"] else ""
        pattern += (
            re.escape(source[position : parameter.start()]) + f"(?:{parameter['slash'] or ''}({value})){optional}"
        )
        position = parameter.end()
    names = [parameter["name"] or "*" for parameter in parameters]
    return _Rule(re.compile(pattern + re.escape(source[position:]), re.IGNORECASE), names, destination)
