"""Gathers settings: flags beat `UNROT_*` variables, which beat `unrot.toml` or `[tool.unrot]`."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from unrot.config.settings import DEFINITIONS, Settings, dashed, parse_setting
from unrot.errors import UsageError, did_you_mean

Layer = dict[str, Any]
_LARGEST_FILE = 2**22


def load_settings(
    flags: Layer, environment: Mapping[str, str], named_file: str | None = None
) -> tuple[Settings, list[str]]:
    """The settings in force in the working directory, and notes for the user on what was not applied."""
    notes: list[str] = []
    layers = _from_files(named_file) | _from_environment(environment, notes) | flags
    return Settings(**layers), notes


def _from_environment(environment: Mapping[str, str], notes: list[str]) -> Layer:
    known = {f"UNROT_{name.upper()}": name for name in DEFINITIONS}
    layer: Layer = {}
    # On GitHub Enterprise the token belongs to that server, and must not go to github.com.
    on_github_com = environment.get("GITHUB_SERVER_URL", "https://github.com") == "https://github.com"
    if on_github_com and (token := environment.get("GITHUB_TOKEN", "").strip()):
        layer["github_token"] = parse_setting("github_token", token, "GITHUB_TOKEN")
    for variable, value in environment.items():
        if not variable.startswith("UNROT_") or not value:
            continue
        if name := known.get(variable):
            many = isinstance(getattr(Settings, name, None), tuple)
            layer[name] = parse_setting(name, value.splitlines() if many else value, variable)
        elif hint := did_you_mean(variable, known):
            notes.append(f"{variable} is not a setting. {hint}")
    return layer


def _from_files(named_file: str | None) -> Layer:
    if named_file:
        table = read_toml(named_file)
        return _from_table(table.get("tool", {}).get("unrot", {}) if "tool" in table else table, named_file)
    for folder in _up_to_repository_root():
        if os.path.isfile(path := os.path.normpath(os.path.join(folder, "unrot.toml"))):
            return _from_table(read_toml(path), path)
        if os.path.isfile(path := os.path.normpath(os.path.join(folder, "pyproject.toml"))):
            tools = read_toml(path, only_if="unrot").get("tool", {})
            if isinstance(tools, dict) and "unrot" in tools:
                return _from_table(tools["unrot"], path)
    return {}


def _up_to_repository_root() -> Iterator[str]:
    """The working directory, then its parents if a repository holds it."""
    folders = [os.curdir]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        parent = os.path.normpath(os.path.join(folders[-1], os.pardir))
        if os.path.abspath(parent) == os.path.abspath(folders[-1]):
            return iter(folders[:1])
        folders.append(parent)
    return iter(folders)


def read_text(path: str) -> str:
    import webencodings

    if not os.path.isfile(path):
        raise UsageError(f"{path}: no such settings file")
    try:
        with open(path, "rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    if len(data) > _LARGEST_FILE:
        raise UsageError(f"{path}: past the limit of 4 MB for a settings file")
    return str(webencodings.decode(data, "utf-8")[0])


def read_toml(path: str, only_if: str = "") -> Layer:
    """A file that does not mention `only_if` is not parsed: it is another tool's business."""
    if only_if not in (text := read_text(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Put a pattern with backslashes in single quotes." if "\\" in str(error) else ""
        raise UsageError(f"{path}: not valid TOML: {error}", hint) from None


def _from_table(table: object, path: str) -> Layer:
    if not isinstance(table, dict):
        raise UsageError(f"{path}: expected a table of settings")
    layer: Layer = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in DEFINITIONS:
            hint = did_you_mean(dashed(name), map(dashed, DEFINITIONS)) or "`unrot check --help` lists them."
            raise UsageError(f"{path}: unknown setting {key!r}", hint.replace("-", "_") if "_" in key else hint)
        if not DEFINITIONS[name].in_file:
            raise UsageError(
                f"{path}: {key!r} cannot be set in a file, since whoever edits the repository could abuse it",
                f"Pass --{dashed(name)}, or set UNROT_{name.upper()}.",
            )
        layer[name] = parse_setting(name, value, f"{path}: {key}")
        if DEFINITIONS[name].is_path:
            layer[name] = os.path.join(os.path.dirname(path), layer[name])
    return layer
