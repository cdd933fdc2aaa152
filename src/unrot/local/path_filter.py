"""`--exclude-path` and `--include-path`. Patterns match a path as the report prints it."""

import fnmatch
import re
from collections.abc import Sequence

from unrot import lazy
from unrot.config.values import is_glob

_PLAIN_NAME = lazy.pattern(r"[^\W_][\w ./-]*")


class PathFilter:
    def __init__(self, exclude: Sequence[str], include: Sequence[str]) -> None:
        self._exclude = {pattern: _compile(pattern) for pattern in exclude}
        self._include = {pattern: _compile(pattern) for pattern in include}
        self.is_set = bool(exclude or include)

    def why_left_out(self, source: str) -> tuple[str, str] | None:
        """The setting that leaves this file out, and its pattern. None if the file is to be read."""
        if any(pattern.search(source) for pattern in self._include.values()):
            return None
        if self._include and not self._exclude:
            return "include_path", next(iter(self._include))
        return self._excluding(source)

    def why_not_entered(self, folder: str) -> tuple[str, str] | None:
        """The same for a whole folder. While an include pattern may bring a file back, every folder is entered."""
        return None if self._include else self._excluding(f"{folder}/")

    def _excluding(self, source: str) -> tuple[str, str] | None:
        for written, pattern in self._exclude.items():
            if pattern.search(source):
                return "exclude_path", written
        return None


def _compile(written: str) -> re.Pattern[str]:
    if is_glob(written):
        start = "^" if written.startswith("./") else "(?:^|/)"
        steps = written.removeprefix("./").lstrip("/").split("**/")
        body = "(?:.*/)?".join(fnmatch.translate(step).removesuffix(r"\Z").removesuffix(r"\z") for step in steps)
        # A glob that names a folder covers what is in it.
        return re.compile(start + body + ("" if written.endswith("/") else r"(?:/|\Z)"))
    if _PLAIN_NAME.fullmatch(written):
        # A plain name starts where a word does, so `test/` does not match `latest/`.
        return re.compile(rf"(?<![^\W_]){written}")
    return re.compile(re.sub(r"^\^?\\?\./", "^", written))  # paths are matched without a leading ./
