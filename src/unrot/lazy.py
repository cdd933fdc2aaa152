"""Regular expressions that are compiled when they are first used.

A small check imports about seventy and uses a dozen. Compiling them all took 10 ms, a sixth of such a run.
"""

import re
from typing import Any, AnyStr, cast


class _Pattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Python asks this only once for each method, since the answer is then kept on the object."""
        value = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, value)
        return value


def pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use the result by its own methods. The functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _Pattern(source, flags))
