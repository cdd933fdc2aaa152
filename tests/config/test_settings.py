import os

import pytest

from support.tables import table
from unrot import Settings, UsageError
from unrot.config import values
from unrot.config.load import load_settings


def test_flags_beat_variables_which_beat_the_file(tree):
    tree({"unrot.toml": "\ufefftimeout = 1\r\nmax-retries = 1\r\nmax_redirects = 1"})
    settings, _ = load_settings({"timeout": 3}, {"UNROT_TIMEOUT": "2", "UNROT_MAX_RETRIES": "2"})
    assert (settings.timeout, settings.max_retries, settings.max_redirects) == (3, 2, 1)


def test_the_file_is_found_above_and_its_paths_count_from_there(tree):
    root = tree({"pyproject.toml": "[tool.unrot]\nroot-dir = 'site'", "docs/pyproject.toml": "not = toml = at all"})
    os.chdir("docs")
    assert os.path.abspath(load_settings({}, {})[0].root_dir) == str(root / "site")


def test_a_file_expands_no_variables(tree):
    tree({"unrot.toml": "[hosts.'a.dev'.headers]\nX-Key = '${SECRET}'"})
    assert load_settings({}, {"SECRET": "x"})[0].hosts["a.dev"].headers == ("X-Key: ${SECRET}",)


MISTAKES = {
    "a mistyped key": ("timout = 1", "Did you mean timeout?"),
    "a mistyped key of a host": ("[hosts.'a.dev']\nconcurency = 1", "Did you mean concurrency?"),
    "a mistyped value": ("format = 'jsno'", "Did you mean json?"),
    "the wrong type": ("exclude = [1]", "expected text"),
    "no time at all": ("timeout = 0", "more than 0"),
    "a glob for a URL": ("exclude = ['*.dev']", "not a regular expression"),
    "bad TOML": ("timeout =", "not valid TOML"),
    "a place to write": ("output = 'x'", "cannot be set in a file"),
    "a file of secrets": ("cookie-jar = 'x'", "cannot be set in a file"),
    "turning checks of certificates off": ("insecure = true", "cannot be set in a file"),
}


@table(("text", "words"), MISTAKES)
def test_mistakes_in_a_file(tree, text, words):
    tree({"unrot.toml": text})
    with pytest.raises(UsageError, match=r"^unrot\.toml") as caught:
        load_settings({}, {})
    assert words in f"{caught.value} {caught.value.hint}"


def test_a_mistyped_variable_is_noted(tree):
    assert load_settings({}, {"UNROT_TIMOUT": "1"})[1] == ["UNROT_TIMOUT is not a setting. Did you mean UNROT_TIMEOUT?"]


def test_an_enterprise_servers_token_is_not_githubs(tree):
    assert load_settings({}, {"GITHUB_TOKEN": "t"})[0].github_token == "t"
    assert load_settings({}, {"GITHUB_TOKEN": "t", "GITHUB_SERVER_URL": "https://git.acme.dev"})[0].github_token is None


@pytest.mark.parametrize(
    ("text", "seconds"), [("20", 20), (1.5, 1.5), ("50ms", 0.05), ("0ms", 0), ("1h 30m", 5400), ("2 days", 172800)]
)
def test_durations(text, seconds):
    assert values.duration(text) == seconds


@pytest.mark.parametrize("text", ["-1", "soon", "1 fortnight", "nan", "1.2.3", "x5", True])
def test_what_is_no_duration(text):
    with pytest.raises(UsageError, match="timeout: expected a duration"):
        Settings(timeout=text)


def test_status_ranges():
    assert values.statuses(["200..=201, 429", 403, "500..502", "998..", "..101"]) == {
        100,
        200,
        201,
        403,
        429,
        500,
        501,
        998,
        999,
    }
