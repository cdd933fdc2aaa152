"""The destinations of links that hold a shortcode, whose spaces and quotes would otherwise end them."""

import re
from collections.abc import Iterator
from typing import cast

from unrot import lazy

ANY_SHORTCODE = r"\{\{[<%](?!/\*)[^{}]{0,2000}?[>%]\}\}"
_LONGEST_TEXT = 200  # in front of a shortcode
_OPENING = lazy.pattern(r"\{\{[<%]")
# Angle brackets around a destination stay outside of it.
_START = lazy.pattern(
    r"""(?:(?<=\]\()|(?<=\][:(]\s)|(?<=\]:  )|(?<==["'])|(?<=\]\(<)|(?<=[(\s]<)(?=https?:|\{\{))(?!<)"""
)
PLAIN_PATTERN = lazy.pattern(rf"{_START.pattern}(?:[^\s{{)]{{0,{_LONGEST_TEXT}}}+{ANY_SHORTCODE}){{1,8}}")


class _FromEachShortcode:
    """Finds what `PLAIN_PATTERN` finds, by looking only at the word in front of each shortcode.

    Trying that pattern at every place took 240 ms on opentelemetry.io.
    """

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        end = 0
        for opening in _OPENING.finditer(text):
            here = opening.start()
            if here < end:
                continue
            earliest = max(here - _LONGEST_TEXT, end)
            word = max(earliest, text.rfind(" ", earliest, here) + 1, text.rfind("\n", earliest, here) + 1)
            for start in _START.finditer(text, word, here + len("https:")):
                if start.start() <= here and (match := PLAIN_PATTERN.match(text, start.start())):
                    yield match
                    end = match.end()
                    break


IN_DESTINATION = cast("re.Pattern[str]", _FromEachShortcode())  # It has only `finditer`.
