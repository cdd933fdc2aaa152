"""The pool gives what one process gives."""

import os
import threading
from pathlib import Path

import unrot
from support.tables import table
from unrot.local.pool import _in_batches
from unrot.local.scanner import Task
from unrot.model import Document


def test_faults_that_show_only_at_the_end_are_located_alike(tree):
    pages = {
        f"{number}.md": f"# Kilns\n\n[a]({number // 2}.md#kilns)\n[b]({number // 3}.md#no)" for number in range(200)
    }
    tree(pages | {f"{number}.html": '<a href="0.md#no">x</a>' for number in range(20)})
    pooled, alone = (unrot.check(["."], unrot.Settings(offline=True, threads=count)) for count in (2, 1))
    assert sum(len(finding.occurrences) for finding in alone.broken) == 220
    assert (pooled.findings, pooled.problems) == (alone.findings, ())


def test_workers_that_are_spawned_give_the_same(tree):
    """Beside a thread the pool cannot fork, as it never can on macOS and Windows."""
    tree({f"{number}.md": f"# Kilns\n[a]({number // 2}.md#no)" for number in range(200)})
    finished = threading.Event()
    threading.Thread(target=finished.wait).start()
    try:
        spawned = unrot.check(["."], unrot.Settings(offline=True, threads=2))
    finally:
        finished.set()
    assert (len(spawned.broken), spawned.problems) == (100, ())


SMALL_PAGES = {f"{number:03}.md": "[a](000.md)" for number in range(130)}
LATER_READERS = {
    "many small pages": (SMALL_PAGES, True),
    "a large page among them": (SMALL_PAGES | {"large.md": "Plain words.\n" * 100_000}, False),
    "a PDF among them": (SMALL_PAGES | {"manual.pdf": ""}, False),
    "a few long pages": ({f"{number:03}.md": "Plain words.\n" * 10_000 for number in range(40)}, False),
}


@table("files, main_process_reads", LATER_READERS)
def test_the_main_process_reads_beside_the_workers_only_among_small_texts(tree, monkeypatch, files, main_process_reads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    tree(files | {"note.sh": 'echo "$PPID" >> readers; cat "$1"'})
    unrot.check(list(files), unrot.Settings(offline=True, threads=2, preprocess="sh note.sh"))
    readers = list(map(int, Path("readers").read_text().split()))
    after_warm_up = set(readers[4:])
    assert (len(readers), len(after_warm_up)) == (len(files), 2)
    assert (os.getpid() in after_warm_up) is main_process_reads


def test_large_documents_go_in_smaller_batches():
    def batches_of(size):
        document = Document("links.md", "markdown", data=bytes(size))
        tasks = [Task(number, document) for number in range(10_000)]
        batches = list(_in_batches(tasks, workers=2))
        assert [task for batch in batches for task in batch] == tasks
        return batches

    assert max(map(len, batches_of(500))) == 512
    assert max(map(len, batches_of(50_000))) == 64
