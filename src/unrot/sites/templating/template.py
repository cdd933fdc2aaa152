"""What a template does with its parameters, and which anchors it can make, read without running it.

The template's actions are followed once, in order, whatever conditions stand around them. Each gives a `_Value`: the
parameters that it comes from, and how much it has changed them. The text between the actions then shows which values
land in a link, an id or a heading.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from unrot import lazy

ANY_NAME = ".*"


class Language(NamedTuple):
    parameter: re.Pattern[str]  # Its last group that matches is the parameter's name.
    variable: re.Pattern[str]
    assignment: re.Pattern[str]  # with the groups `variable` and `expression`
    base: re.Pattern[str]  # an expression for the site's own address
    foreign: re.Pattern[str]  # what may put a value on another host
    pastes: re.Pattern[str] = re.compile(r"\.content\b")  # what shows the text of another page or file


GO = Language(
    parameter=lazy.pattern(r"""\$?\.(?:Get\s+["`]?([\w-]+)["`]?|(?<!\w\.)Params\.(\w+))"""),
    variable=lazy.pattern(r"\$\w+|(?<![\w)$])\.(?![\w.])"),
    assignment=lazy.pattern(r"(?P<variable>\$\w+)\s*:?=(?P<expression>.*)", re.DOTALL),
    base=lazy.pattern(r"\$?\.?[Ss]ite\.BaseURL"),
    foreign=lazy.pattern(r"://|\w\.Params?\b|\.Param\b|GetRemote"),
    pastes=lazy.pattern(r"\.(?:Content|RawContent|RenderShortcodes)\b|[Rr]eadFile\b"),
)
LIQUID = Language(
    parameter=lazy.pattern(r"\binclude\.([\w-]+)"),
    variable=lazy.pattern(r"(?<![.\w])[A-Za-z_][\w-]*"),
    assignment=lazy.pattern(r"(?:assign|set)\s+(?P<variable>[\w-]+)\s*=(?P<expression>.*)", re.DOTALL),
    base=lazy.pattern(r"site\.(?:baseurl|url)"),
    foreign=lazy.pattern(r"://|\b(?:site\.(?!baseurl|url\b)|page\.)"),
)
TERA = Language(
    parameter=lazy.pattern(
        r"""(?<![.\w"'])(?!(?:page|section|config|body|nth|lang|loop)\b)([A-Za-z_]\w*+)(?![("'=])"""
    ),
    variable=lazy.pattern(r"(?<![.\w])[A-Za-z_]\w*"),
    assignment=lazy.pattern(r"set(?:_global)?\s+(?P<variable>\w+)\s*=(?P<expression>.*)", re.DOTALL),
    base=lazy.pattern(r"config\.base_url"),
    foreign=lazy.pattern(r"://|\.extra\b"),
)


class Role(Enum):
    PLAIN_URL = auto()  # written into a link as it is
    URL = auto()  # written into a link, perhaps with a folder or the site's address in front
    PATH_PART = auto()  # joined with other text into a link of this site
    PAGE = auto()  # looked up as a page
    FILE = auto()  # read from the disk
    HANDED_ON = auto()  # to another template
    OTHER = auto()


class Use(NamedTuple):
    role: Role
    prefix: str = ""
    suffix: str = ""


class IdRule(NamedTuple):
    """An id that depends on the call. With a parameter, it is that argument or its slug, between the two texts."""

    names: str  # a regular expression
    parameters: frozenset[str] = frozenset()
    prefix: str = ""
    suffix: str = ""


class Template(NamedTuple):
    uses: dict[str, set[Use]]  # by parameter
    ids: set[str]
    headings: list[str]
    id_rules: list[IdRule]
    pastes_text: bool  # whether it shows another page or file
    is_filled_by_script: bool  # whether it loads a script and leaves an empty element for it, as API viewers do


class _Value(NamedTuple):
    parameters: frozenset[str] = frozenset()
    is_plain: bool = False
    is_joined: bool = False
    is_foreign: bool = False
    is_base: bool = False
    names: str = ANY_NAME  # a regular expression for what it can be


COMMENT = lazy.pattern(
    r"\{\{-?\s*/\*.*?(?:\*/\s*-?\}\}|\Z)|\{#\s.*?(?:#\}|\Z)|\{%-?\s*comment\b.*?(?:endcomment\s*-?%\}|\Z)"
    r"|<script\b.*?(?:</script>|\Z)",
    re.DOTALL,
)
_ACTION = lazy.pattern(r"\{\{-?(?P<output>(?:(?!\{\{).){0,2000}?)-?\}\}|\{%-?(?P<tag>(?:(?!\{%).){0,2000}?)-?%\}", re.S)
_GO_CONTROL = lazy.pattern(r"(else\s+)?(if|with|range|define|block|end|else)\b(.*)", re.DOTALL)
_HARMLESS = lazy.pattern(r"\|\s*(?:safe\w*|escape|xml_escape|strip|trim|default\W+)(?=\s*(?:\||$))|[()\s]")
_JOINS = lazy.pattern(r"\b(?:printf?|[Jj]oin(?:Path)?|add|append|prepend(?!:\s*site\.(?:base)?url)|replace\w*)\b|~")
_FORMAT = lazy.pattern(r'printf\s+"([^"]*)"')
_RANDOM = lazy.pattern(r"\b(?:md5|sha\d+|now|shuffle|Rand|get_random|FNV32a)\b")
_SINKS = {
    Role.PAGE: lazy.pattern(r"\bGetPage\b|\b(?i:(?:rel)?ref)\s|\bget_(?:page|section)\("),
    Role.FILE: lazy.pattern(r"[Rr]eadFile\b|\bload_data\((?!\s*url)"),
    Role.URL: lazy.pattern(r"[Rr]esources\.Get(?:Match)?\b|\b(?:resize_image|get_image_metadata|get_url)\("),
    Role.HANDED_ON: lazy.pattern(r"^(?:partial\w*|template|include\w*)\b|\bdict\b|::"),
}
_SHOWS_AS_CODE = lazy.signed(r"\b[Hh]ighlight\b|```|<pre\b", signs=("ighlight", "```", "<pre"))
_EMPTY_HOLDER = lazy.pattern(r"<div\b[^<>]*\bid=[^<>]*>\s*</div>|<(?:redoc|rapi-doc|elements-api)\b")
# With `\b` in front of the last word, it would take 27 ms a megabyte in place of 3.
_RENDERS = lazy.pattern(r"markdownify|RenderS|markdown(?<!\wmarkdown)\b")
# A marker stands for an action in the template's text: the index of its value, or nothing for a condition.
_MARKER = lazy.pattern("\0(\\d*)\1")
_QUOTED = r"""=(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
# These start with plain letters, which `re` can skip ahead to. What comes before them is tested afterwards.
_LINK = lazy.pattern(rf"(?:href(?<!\whref)|src(?<!\wsrc)|poster(?<!\wposter)){_QUOTED}|\]\(([^)\s]+)")
_ID = lazy.pattern(rf"(?:id(?<![\w:-]id)|<a\s+name){_QUOTED}|\{{:?\s*#([^\s{{}}]+)\s*\}}")
_HEADING = lazy.pattern("\n(?:\0\1)*#{1,6} +(.+)")
# One of these matches wherever an id or a heading holds a marker.
_NEAR_AN_ID = (
    lazy.pattern(r"""=(?:(?<=id=)|(?<=name=))(?:"[^"\0]*+|'[^'\0]*+|[^\s>\0]*+)\0"""),
    lazy.pattern(r"#[^\s{}\0]*+\0[^\s{}]*+\s*+\}"),
    lazy.pattern(r"\n(?:\x00\x01)*+#{1,6} [^\n\0]*+\0"),
)
_PRINTS_HEADING = lazy.pattern(r'printf?\s+"#{1,6} ')


def read_template(text: str, language: Language) -> Template:
    reader = _Reader(language)
    is_filled_by_script = _is_filled_by_script(text)
    text = COMMENT.sub("", text.replace("\0", ""))
    outline = _ACTION.sub(reader.follow, text)
    for link in _LINK.finditer(outline):
        reader.add_link(link[link.lastindex or 0])
    ids, headings, rules = _anchors_in(text, outline, reader)
    reads_text = language.pastes.search(text) or ("load_data(" in text and _RENDERS.search(text))
    pastes_text = bool(reads_text) and not _shows_code_or_icon(text)
    return Template(dict(reader.uses), ids, headings, rules, pastes_text, is_filled_by_script)


def _anchors_in(code: str, outline: str, reader: "_Reader") -> tuple[set[str], list[str], list[IdRule]]:
    """The fixed ids, the fixed headings, and a rule for each of the others."""
    ids, headings, rules = set(), [], []
    for name in (match[match.lastindex or 0] for match in _ID.finditer(outline)):
        if "\0" in name:
            rules.append(reader.id_rule(name))
        else:
            ids.add(name)
    for heading in _HEADING.findall(f"\n{outline}"):
        if "\0" in heading:
            rules.append(reader.id_rule(heading, is_heading=True))
        else:
            headings.append(heading)
    if _PRINTS_HEADING.search(code):
        rules.append(IdRule(ANY_NAME))
    return ids, headings, [rule for rule in rules if rule.names]


def _is_filled_by_script(text: str) -> bool:
    if not (re.search(r"<script\b[^<>]*\bsrc=", text) and _EMPTY_HOLDER.search(text)):
        return False
    in_lower_case = text.lower()
    return "player" not in in_lower_case and "video" not in in_lower_case


def _shows_code_or_icon(text: str) -> bool:
    return bool('.svg"' in text or _SHOWS_AS_CODE.search(text)) and not _RENDERS.search(text)


def id_rules_in(text: str, language: Language) -> list[IdRule]:
    """Those of `read_template`. Few pages have any, and following all their actions took 0.7 s on Scala's docs."""
    code = COMMENT.sub("", text.replace("\0", ""))
    outline = "\n" + _ACTION.sub("\0\1", code)
    may_have_rules = any(pattern.search(outline) for pattern in _NEAR_AN_ID) or _PRINTS_HEADING.search(code)
    if not may_have_rules:
        return []
    reader = _Reader(language)
    _, _, rules = _anchors_in(code, _ACTION.sub(reader.follow, code), reader)
    return rules


def slugs_around(parts: list[str]) -> str:
    """A regular expression for the slugs of a heading in which unknown text stands between the parts."""
    words = [re.findall(r"[a-z0-9]+", part.lower()) for part in parts]
    # Each word is taken where it first appears, so a long name costs no backtracking.
    return "".join(f"(?>.*?{word})" for part in words for word in part) + ANY_NAME


class _Reader:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._variables: dict[str, _Value] = {}
        self._dots = [_Value()]  # In Go, `with` and `range` give the dot a new value until their `end`.
        self._outputs: list[_Value] = []
        self.uses: dict[str, set[Use]] = defaultdict(set)

    def follow(self, action: re.Match[str]) -> str:
        """Returns the marker that stands for the action."""
        code = (action["output"] or action["tag"] or "").strip()
        control = _GO_CONTROL.match(code) if self._language is GO else None
        if control:
            code = control[3].strip()
        assignment = self._language.assignment.match(code)
        expression = assignment["expression"].strip() if assignment else code
        value = self._value(expression)
        self._note_uses(expression, value)
        if assignment:
            self._assign(assignment["variable"], value)
        if control:
            self._enter(control[2], value, continues=bool(control[1]))
        if assignment or control or action["tag"]:
            return "\0\1"
        self._outputs.append(value)
        return f"\0{len(self._outputs) - 1}\1"

    def _enter(self, keyword: str, value: _Value, *, continues: bool) -> None:
        if (continues or keyword in ("end", "else")) and len(self._dots) > 1:
            self._dots.pop()
        if keyword == "with":
            self._dots.append(value)
        elif keyword in ("if", "else"):
            self._dots.append(self._dots[-1])
        elif keyword != "end":
            self._dots.append(_Value())

    def _assign(self, variable: str, value: _Value) -> None:
        """An earlier value may still hold, since conditions are not followed."""
        earlier = self._variables.get(variable)
        if earlier and earlier.parameters:
            value = _Value(
                earlier.parameters | value.parameters,
                is_plain=earlier.is_plain and value.is_plain,
                is_joined=earlier.is_joined or value.is_joined,
                is_foreign=earlier.is_foreign or value.is_foreign,
            )
        self._variables[variable] = value

    def _value(self, expression: str) -> _Value:
        self._variables["."] = self._dots[-1]
        bare, mentioned, alone = _read_expression(expression, self._language)
        if bare in self._variables:
            return self._variables[bare]
        variables = [self._variables[name] for name in mentioned if name in self._variables]
        if not variables:
            return alone
        return alone._replace(
            parameters=alone.parameters.union(*(variable.parameters for variable in variables)),
            is_joined=alone.is_joined or any(variable.is_joined for variable in variables),
            is_foreign=alone.is_foreign or any(variable.is_foreign for variable in variables),
            names=alone.names if all(variable.names for variable in variables) else "",
        )

    def _note_uses(self, expression: str, value: _Value) -> None:
        if not value.parameters:
            return
        for role in _roles_in(expression):
            if role is Role.URL and value.is_joined:
                role = Role.OTHER if value.is_foreign else Role.PATH_PART
            for parameter in value.parameters:
                self.uses[parameter].add(Use(role))
                if role is Role.PAGE and value.is_joined:
                    self.uses[parameter].add(Use(Role.PATH_PART))

    def _pieces(self, outline: str) -> Iterator[str | _Value | None]:
        """Text, values, and None for each condition, in turn."""
        for number, piece in enumerate(_MARKER.split(outline)):
            if number % 2 == 0:
                yield piece
            else:
                yield self._outputs[int(piece)] if piece else None

    def add_link(self, outline: str) -> None:
        pieces = list(self._pieces(outline))
        values = [piece for piece in pieces if isinstance(piece, _Value) and not piece.is_base]
        is_foreign = "//" in outline or any(value.is_foreign for value in values)
        for value in values:
            place = pieces.index(value)
            prefix, suffix = _text_of(pieces[:place]), _text_of(pieces[place:])
            if len(values) == 1 and None not in pieces and not value.is_joined:
                has_base = any(isinstance(piece, _Value) and piece.is_base for piece in pieces)
                role = Role.PLAIN_URL if value.is_plain and not has_base else Role.URL
                use = Use(role, prefix, suffix) if value.is_plain or not is_foreign else Use(Role.OTHER)
            elif is_foreign:
                use = Use(Role.OTHER)
            else:
                use = Use(Role.PATH_PART if prefix.strip("/") or suffix or value.is_joined else Role.URL)
            for parameter in value.parameters:
                self.uses[parameter].add(use)

    def id_rule(self, outline: str, *, is_heading: bool = False) -> IdRule:
        """Its `names` are empty if it differs from one build to the next, so that nothing can link to it."""
        pieces = list(self._pieces(outline))
        values = [piece for piece in pieces if isinstance(piece, _Value)]
        if any(not value.names for value in values):
            return IdRule("")
        if is_heading or None in pieces:
            names = slugs_around([piece for piece in pieces if isinstance(piece, str)] if is_heading else [])
        else:
            parts = (piece.names if isinstance(piece, _Value) else re.escape(piece or "") for piece in pieces)
            names = _at_most_two_wildcards("".join(parts))
        if len(values) == 1 and values[0].parameters and not values[0].is_joined:
            place = pieces.index(values[0])
            return IdRule(names, values[0].parameters, _text_of(pieces[:place]), _text_of(pieces[place:]))
        return IdRule(names)


def _text_of(pieces: list[str | _Value | None]) -> str:
    return "".join(piece for piece in pieces if isinstance(piece, str))


@lru_cache(maxsize=4096)  # Each of a theme's layouts calls the same partials. That saves 70 ms on Hextra's docs.
def _read_expression(expression: str, language: Language) -> tuple[str, list[str], _Value]:
    """Its text without harmless filters, the variables that it mentions, and its value apart from those."""
    bare = _HARMLESS.sub(" ", expression).strip()
    alone = _Value(
        frozenset(match[match.lastindex or 0] for match in language.parameter.finditer(expression)),
        is_plain=bool(language.parameter.fullmatch(bare)),
        is_joined=bool(_JOINS.search(expression)),
        is_foreign=bool(language.foreign.search(expression)),
        is_base=bool(language.base.fullmatch(bare)),
        names=_names_of(expression),
    )
    return bare, language.variable.findall(expression), alone


@lru_cache(maxsize=4096)
def _roles_in(expression: str) -> list[Role]:
    return [role for role, sink in _SINKS.items() if sink.search(expression)] or [Role.OTHER]


def _names_of(expression: str) -> str:
    if _RANDOM.search(expression):
        return ""
    if re.fullmatch(r"[$.\w]*(?:Ordinal|nth|loop\.index0?)", expression):
        return r"\d+"
    if form := _FORMAT.search(expression):
        return _at_most_two_wildcards(ANY_NAME.join(map(re.escape, re.split(r"%[\d.]*[a-z]", form[1]))))
    return ANY_NAME


def _at_most_two_wildcards(names: str) -> str:
    """Each further one would multiply the time that a long name takes to match."""
    return names if names.count(ANY_NAME) <= 2 else names.partition(ANY_NAME)[0] + ANY_NAME
