"""A check or a crawl whose run also goes to a dashboard."""

import os
import re
from dataclasses import replace

from unrot import runner
from unrot.config.options import PushOptions
from unrot.config.settings import Settings
from unrot.errors import UnrotError
from unrot.history.push import Dashboard
from unrot.history.snapshot import snapshot_of_folder, snapshot_of_site
from unrot.history.subject import Subject, from_root
from unrot.model import Report, Watcher
from unrot.results.history import AT_ONCE, Snapshot
from unrot.results.result import Problem, ProblemKind, Result
from unrot.run.pipeline import Purpose
from unrot.urls import paths
from unrot.workspace.disk import DiskTree


def check(inputs: list[str], settings: Settings, *, watcher: Watcher) -> Report:
    dashboard = Dashboard(settings.group(PushOptions), settings.project)
    result, pipeline = runner.check(inputs, settings, Purpose.to_report(settings)._replace(will_edit=True), watcher)
    local_inputs = [name for name in inputs if "://" not in name]
    starts = [_start_of(name) for name in local_inputs or [os.curdir]]
    subject = _subject_around(starts[0], pipeline.tree)
    snapshot = snapshot_of_folder(result, pipeline.index, subject, (), checks_fragments=settings.fragments)
    # A check of some files or folders changes only what the dashboard knows of those.
    if settings.files_from or (inputs and not local_inputs):
        scope = tuple(snapshot.pages)
    else:
        scope = tuple(from_root(start, subject.root) for start in starts)
    patch = b""
    if any(at.suggestion and at.suggestion.sure for finding in result.findings for at in finding.occurrences):
        from unrot.fix.diff import LEAST
        from unrot.fix.planner import plan_local_fixes

        patch, notes = plan_local_fixes(result, pipeline, inputs).patch(LEAST)
        result = result._replace(notes=(*result.notes, *notes))
    return _send(dashboard, result, replace(snapshot, scope=scope), subject.root, settings.confirm_runs, patch)


def crawl(url: str, settings: Settings, *, watcher: Watcher) -> Report:
    dashboard = Dashboard(settings.group(PushOptions), settings.project)
    result, _ = runner.crawl(url, settings, Purpose.to_report(settings), watcher)
    snapshot = snapshot_of_site(result, settings.site, checks_fragments=settings.fragments)
    return _send(dashboard, result, snapshot, "", settings.confirm_runs, b"")


def _start_of(name: str) -> str:
    """A glob covers the folder that it starts in."""
    if not os.path.exists(name):
        name = re.sub(r"[^/\\]*[*?\[].*", "", name)
    return paths.absolute(os.path.realpath(name or os.curdir))


def _subject_around(start: str, tree: DiskTree) -> Subject:
    folder = start if os.path.isdir(start) else paths.parent(start)
    here = paths.absolute(os.path.realpath(os.curdir))
    root = tree.repository_root(folder) or (here if paths.inside(folder, here) is not None else folder)
    return Subject("", "", folder=folder, root=root)


def _send(
    dashboard: Dashboard, result: Result, snapshot: Snapshot, root: str, confirm_runs: int | None, patch: bytes
) -> Report:
    try:
        dashboard.send_run(snapshot, root, confirm_runs or AT_ONCE, patch=patch)
    except UnrotError as error:
        result = result._replace(problems=(*result.problems, Problem(ProblemKind.DELIVERY, str(error))))
    return result.report()
