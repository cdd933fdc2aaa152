import re
import shlex
from pathlib import Path

import pytest

from support.runs import cli
from support.tables import table
from unrot import UsageError
from unrot.cli.arguments import HelpWanted, parse
from unrot.cli.table import COMMANDS
from unrot.config import values
from unrot.config.options import dashed
from unrot.config.settings import DEFINITIONS, default_of

PROJECT = Path(__file__).resolve().parents[2]
VALUES = {
    values.statuses: "403",
    values.remaps: "a b",
    values.headers: "Accept: a",
    values.logins: "a:b",
    values.address: "a@a.dev",
    values.addresses: "a@a.dev",
    values.repository: "a/b",
    values.day: "2027-06-30",
}


def words_for(setting):
    """The setting's flag as a help lists it, with a valid value."""
    parser = DEFINITIONS[setting].parse
    if parser is values.switch:
        return [f"--no-{dashed(setting)}" if default_of(setting) else f"--{dashed(setting)}"]
    value = parser.choices[0] if isinstance(parser, values.OneOf) else VALUES.get(parser, "7")
    return [f"--{dashed(setting)}", value]


def flags_in_help(command):
    with pytest.raises(HelpWanted) as wanted:
        parse(command, ["--help"])
    return set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", wanted.value.text))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_accepts_the_settings_in_its_help_and_refuses_all_others(command):
    shown = flags_in_help(command)
    for setting in DEFINITIONS.keys() - {"hosts"}:
        words = words_for(setting)
        if words[0] in shown:
            assert list(parse(command, words).flags) == [setting]
        else:
            with pytest.raises(UsageError, match=f"^{words[0]} is an option of `unrot "):
                parse(command, words)


REFUSALS = {
    "one command takes it": (
        "check --write",
        "--write is an option of `unrot fix` and `unrot redirects`, not of `unrot check`",
    ),
    "several take it": ("check --port s3cret", "of `unrot serve` and `unrot password`, not"),
    "no command is named": ("--webhook=s3cret", "--webhook is an option of `unrot monitor`, not of `unrot check`"),
    "a value with a space": ("report '--header=X-Key: s3cret'", "--header is an option of"),
    "flag and value in one word": ("report '--header X-Key:s3cret'", "--header is an option of"),
    "a short flag": ("report -HX-Key:s3cret", "-H is an option of"),
    "a short flag joined to a switch": ("report -vHX-Key:s3cret", "-H is an option of"),
    "a switch with a value": ("check --write=false", "--no-write is an option of `unrot fix`"),
    "a flag of lychee's": ("serve --exclude-all-private", "is an option of `unrot check`"),
    "a setting with no effect": ("serve --confirm-runs 1", "not of `unrot serve`"),
    "another command's format": ("dismiss --list --format sarif", "has no sarif format"),
}


@table(("line", "message"), REFUSALS)
def test_another_commands_flag_is_an_error_that_never_repeats_its_value(tree, line, message):
    done = cli(*shlex.split(line))
    assert (done.returncode, done.out) == (2, "")
    assert message in done.err
    assert "s3cret" not in done.err


@pytest.mark.parametrize(
    "line",
    [
        "check --push https://a.dev --project a --confirm-runs 2 --branch main",
        "crawl --baseline a.json --write-baseline --site https://a.dev --project a -nq",
        "fix --since main --github-token t --baseline a.json --push https://a.dev --project a",
        "links --offline --basic-auth a:b --all",
        "explain --strict --offline",
        "report --strict --public-only",
        "dismiss --format json --project a --list=true",
        "password --port 8080",
    ],
)
def test_a_command_takes_the_settings_that_it_shares_with_others(line):
    command, *words = line.split()
    assert parse(command, words).operands == []


def test_every_flag_in_the_manuals_command_lines_is_that_commands():
    pages = [PROJECT / "README.md", *PROJECT.glob("docs/*.md"), *PROJECT.glob("deploy/*/*")]
    texts = [page.read_text(encoding="utf-8") for page in pages if page.is_file()]
    texts += [example for command in COMMANDS.values() for example in command.examples]
    lines = re.findall(rf"\bunrot ({'|'.join(COMMANDS)}) ([^`|#\n]*)", "\n".join(texts))
    used = {(command, flag) for command, rest in lines for flag in re.findall(r"(?<!\S)--[a-z-]+", rest)}
    assert len(used) > 20
    shown = {command: flags_in_help(command) for command in COMMANDS}
    assert [(command, flag) for command, flag in used if flag not in shown[command]] == []
