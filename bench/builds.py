"""Times unrot beside the strict builds that it replaces, each on a real project with that project's own requirements.

python bench/builds.py [NAME...]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from checkouts import FOLDER, checkout
from cost import cost, tool

BUILDS, CHECKS_PER_BUILD = 3, 3


class Project(NamedTuple):
    repository: str
    commit: str
    requirements: str
    sources: str
    build: list[str]  # The folder for its output is added at the end.
    target: int | None = 20  # how many times faster unrot must be


PROJECTS = {
    "knative": Project(
        "knative/docs",
        "de125bfad88b6f8f5ff037866a5436d64051898f",
        "requirements.txt",
        "docs",
        ["mkdocs", "build", "--strict", "--site-dir"],
    ),
    # It pins a theme from 2021 and has one plugin, so it shows how small the gain is beside a light build.
    "argo-cd": Project(
        "argoproj/argo-cd",
        "37ee0097cf851bc2dd7665fc081bbce61a7e836e",
        "docs/requirements.txt",
        "docs",
        ["mkdocs", "build", "--strict", "--site-dir"],
        target=None,
    ),
    "packaging": Project(
        "pypa/packaging.python.org",
        "ab4994857826246587d993862fd4097e36568080",
        "requirements.txt",
        "source",
        ["sphinx-build", "-W", "--keep-going", "--jobs", "auto", "source"],
    ),
}


def measure(name: str, project: Project) -> bool:
    folder = checkout(project.repository, project.commit)
    programs = FOLDER / f"{name}-environment" / "bin"
    if not (programs / project.build[0]).exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "-q", "-r", folder / project.requirements], check=True)
    check = [tool("unrot"), "check", "--offline", "-f", "json", project.sources]
    checks, builds, built_pages = [], [], []
    for _ in range(BUILDS):
        checks += (cost(check, cwd=folder) for _ in range(CHECKS_PER_BUILD))
        with tempfile.TemporaryDirectory() as output:
            builds.append(cost([str(programs / project.build[0]), *project.build[1:], output], cwd=folder))
            built_pages.append(len(list(Path(output).rglob("*.html"))))
    ours, theirs = (statistics.median(run.seconds for run in runs) for runs in (checks, builds))
    ratio = theirs / ours
    print(f"{name}: {ratio:.1f} times unrot's time (target {project.target}); {theirs:.1f} s against {ours:.2f} s")
    return all(built_pages) and json.loads(checks[0].output)["complete"] and ratio >= (project.target or 0)


if __name__ == "__main__":
    results = [measure(name, project) for name, project in PROJECTS.items() if name in (sys.argv[1:] or PROJECTS)]
    sys.exit(0 if results and all(results) else 1)
