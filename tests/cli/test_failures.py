"""A run that fails still ends well: a short message, the findings so far, and the right exit code."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import textwrap
import time
from contextlib import closing
from pathlib import Path

import psutil
import psycopg
import pytest

import unrot
from support.runs import COMMAND, cli, offline
from support.servers import silence
from support.tables import table

LARGE_PAGE = "Plain words.\n" * 100_000  # Large enough to be read by a worker.


def with_fault(fault, *words):
    """The command line of an unrot that runs some Python first."""
    return [sys.executable, "-c", f"{textwrap.dedent(fault)}\nfrom unrot.cli.main import run\nrun()", *words]


def on_parsing_bad_text(statement):
    return f"""
        import os, pyromark, signal
        parse = pyromark.events_with_range
        def failing(text, **options):
            if text.startswith("bad"):
                {statement}
            return parse(text, **options)
        pyromark.events_with_range = failing
    """


def finish(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
    assert "Traceback" not in done.stderr
    return done


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_fragment_of_a_file_that_cannot_be_read_is_unsure(tree):
    tree({"a.md": "[x](b.ipynb#setup)", "b.ipynb": "{"})
    assert offline("a.md") == {"b.ipynb#setup": "unsure unreadable"}


def test_a_message_holds_no_secret(tree):
    tree({})
    done = cli("check", "--config", "https://site-a.dev/unrot.toml?token=hunter2hunter2")
    assert (done.returncode, "token=REDACTED" in done.err) == (2, True)


PARSER_FAULTS = {
    "a bug": ("raise IndexError('oops')", "could not be parsed (IndexError: oops)"),
    "a panic": ("raise BaseException('panic')", "could not be parsed"),
    "no memory": ("raise MemoryError", "not enough memory"),
    "deep nesting": ("raise RecursionError", "nested too deeply"),
    "a killed worker": ("os.kill(os.getpid(), signal.SIGKILL)", "was killed (signal 9)"),
}


@pytest.mark.parametrize("threads", ["1", "2"])
@table("statement, words", PARSER_FAULTS)
def test_a_parser_that_fails_costs_one_file(tree, statement, words, threads):
    tree({f"{number:02}.md": f"[x](gone-{number}.md) [y](20.md#part)" for number in range(64)})
    tree({"20.md": f"bad\n{LARGE_PAGE}"})
    done = finish(with_fault(on_parsing_bad_text(statement), "check", "-T", threads, "-f", "json"))
    report = json.loads(done.stdout)
    assert (done.returncode, report["summary"]["broken"], report["summary"]["unsure"]) == (2, 63, 1)
    (problem,) = report["problems"]
    assert problem.startswith("20.md: ")
    assert words in problem


def test_a_worker_that_is_killed_while_the_main_process_reads_costs_one_file(tree):
    tree({f"{number:03}.md": f"[x](gone-{number}.md)" for number in range(200)})
    tree({"005.md": "bad [x](gone.md)"})  # It is in the first batch after the warm-up, which goes to the worker.
    fault = on_parsing_bad_text("os.kill(os.getpid(), 9)") + "    os.sched_getaffinity = lambda process: {0, 1}"
    done = finish(with_fault(fault, "check", "-f", "json"))
    report = json.loads(done.stdout)
    assert (done.returncode, report["summary"]["broken"]) == (2, 199)
    (problem,) = report["problems"]
    assert problem.startswith("005.md: ")


def test_a_parser_that_aborts_on_a_target_leaves_its_fragments_unsure(tree):
    tree({"a.md": "[x](gone.md) [y](b.md#part) [z](c.md#part)", "b.md": f"bad\n{LARGE_PAGE}"})
    tree({"c.md": f"# Part\n{LARGE_PAGE}"})
    done = finish(with_fault(on_parsing_bad_text("os.kill(os.getpid(), 9)"), "check", "a.md", "-f", "json"))
    summary = json.loads(done.stdout)["summary"]
    assert (done.returncode, summary["broken"], summary["unsure"], summary["ok"]) == (1, 1, 1, 1)


STARTS = {
    "forked": "",
    "spawned": "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@table("start", STARTS)
def test_no_worker_outlives_its_parent(tree, start, stop):
    # The preprocessor holds its worker until it is released, as a very large file would.
    tree({"a.md": LARGE_PAGE, "hold.sh": "echo $PPID > pid.tmp; mv pid.tmp pid; exec cat release"})
    os.mkfifo("release")
    command = with_fault(start, "check", "a.md", "-T", "2", "--preprocess", "sh hold.sh")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        wait_until(Path("pid").exists)
        with open("release", "w"):
            worker = psutil.Process(int(Path("pid").read_text()))
            assert worker.pid != run.pid
            run.send_signal(stop)
            wait_until(lambda: has_ended(worker))
        assert "Traceback" not in run.stderr.read()
    assert run.returncode == (-9 if stop == signal.SIGKILL else 130)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ctrl_c", ["signal.default_int_handler", "signal.SIG_IGN"])
def test_sigterm_writes_the_findings(tree, web, ctrl_c):
    site = web.site(fallback=silence)
    tree({"a.md": f"[x](gone.md) <{site.url}>"})
    command = with_fault(f"import signal; signal.signal(signal.SIGINT, {ctrl_c})", "check", "-o", "report.json")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: site.paths)
        run.terminate()
        run.terminate()  # `timeout` sends it twice.
        assert "Traceback" not in run.stderr.read()
    report = json.loads(Path("report.json").read_text())
    assert (run.returncode, report["complete"], report["summary"]["broken"]) == (130, False, 1)


def on_event(event, detail, statement):
    return f"""
        import os, signal, sys
        class Finalized:
            def __del__(self):
                raise KeyboardInterrupt
        def hook(event, arguments):
            if event == {event!r} and {detail!r} in str(arguments[0]):
                {statement}
        sys.addaudithook(hook)
    """


CTRL_C = "signal.raise_signal(signal.SIGINT)"
EARLY_FAULTS = {
    "Ctrl-C": (CTRL_C, 130, ""),
    "Ctrl-C that Python wraps": ("raise RuntimeError from KeyboardInterrupt()", 130, ""),
    "Ctrl-C in a finalizer": ("Finalized(); import time; [time.sleep(0.01) for _ in range(3000)]", 130, ""),
    "no memory": ("raise MemoryError", 2, "error: not enough memory"),
    "a bug": ("raise KeyError('oops')", 2, "error: unexpected KeyError: 'oops'"),
}


@table("statement, code, message", EARLY_FAULTS)
def test_a_failure_while_modules_load(tree, statement, code, message):
    tree({"a.md": ""})
    done = finish(with_fault(on_event("import", "unrot.run.pipeline", statement), "check"))
    assert (done.returncode, done.stderr.partition("\n")[0]) == (code, message)


def test_ctrl_c_lets_a_report_be_written_whole(tree):
    tree({"a.md": "[x](gone.md)"})
    done = finish(with_fault(on_event("os.rename", ".unrot-", CTRL_C), "check", "-o", "report.json"))
    assert (done.returncode, "gone.md" in Path("report.json").read_text()) == (130, True)


STREAMS = {
    "full standard error": ("check -v -o report.json 2>/dev/full", 0),
    "closed standard error": ("check -v -o report.json 2>&-", 0),
    "an error that cannot be told": ("check --absent 2>/dev/full", 2),
    "full standard output": ("check >/dev/full", 2),
    "closed standard output": ("check >&-", 2),
    "nothing open, and nothing to print": ("check -o report.json <&- >&- 2>&-", 0),
    "help on a full disk": ("check --help >/dev/full", 2),
    "the version on a full disk": ("--version >/dev/full", 2),
}


@table("line, code", STREAMS)
def test_broken_streams(tree, line, code):
    tree({"a.md": "[x](a.md)"})
    done = finish(["sh", "-c", f'"$@" {line}', "sh", *COMMAND])
    assert (done.returncode, done.stdout) == (code, "")
    if "report.json" in line:
        assert json.loads(Path("report.json").read_text())["complete"]


def test_redirected_output_is_utf_8(tree):
    tree({"a.md": "[x](陶器é.md)"})
    done = cli("check", "a.md", "größe.md", PYTHONIOENCODING="cp1252")
    assert ("陶器é.md" in done.out, "größe.md" in done.err) == (True, True)


@pytest.mark.parametrize("ending", ["Ctrl-C", "release"])
def test_a_locked_history_says_that_it_waits(tree, db, ending):
    tree({"a.md": "[x](a.md)"})
    cli("monitor", ".", "--db", db)
    is_postgres = db.startswith("postgresql:")
    with closing(psycopg.connect(db) if is_postgres else sqlite3.connect(db, isolation_level=None)) as rival:
        rival.execute("LOCK TABLE unrot_version" if is_postgres else "BEGIN EXCLUSIVE")
        command = [*COMMAND, "monitor", ".", "--db", db]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            assert "is locked by another program. Waiting" in run.stderr.readline()
            if ending == "Ctrl-C":
                run.send_signal(signal.SIGINT)
            else:
                rival.rollback()
            assert "Traceback" not in run.stderr.read()
    assert run.returncode == (130 if ending == "Ctrl-C" else 0)


def test_every_public_name_can_be_imported():
    assert [getattr(unrot, name).__name__ for name in unrot.__all__] == unrot.__all__
    assert unrot.__version__ in cli("--version").out
    assert not hasattr(unrot, "absent")
