"""The GitHub Action's one step. Its inputs arrive in variables, and no shell ever reads them."""

import os
import shlex
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

# These are unrot's exit codes. It is not installed yet when this script starts.
BROKEN = 1
FAILED = 2


def install(folder: Path) -> str:
    """Returns the Python of a new environment that holds this checkout of unrot."""
    project = Path(__file__).resolve().parents[1]
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    python = str(folder / ("Scripts" if os.name == "nt" else "bin") / "python")
    pip = [python, "-I", "-m", "pip", "install", "--quiet", "--constraint", str(project / "constraints.txt")]
    subprocess.run([*pip, str(project)], check=True)
    return python


def check(python: str, folder: Path) -> int:
    try:
        words = shlex.split(os.environ.get("INPUT_ARGS", ""))
    except ValueError as error:
        print(f"::error title=unrot::args: {error}")
        return FAILED
    report = folder / "report.json"
    summary = folder / "summary.md"
    proposes = os.environ.get("INPUT_PULL_REQUEST", "").lower() == "true"
    ours = ["fix", "--pull-request"] if proposes else ["check", f"--output=markdown={summary}"]
    ours.append(f"--output=json={report}")
    if since := os.environ.get("INPUT_SINCE"):
        ours.append(f"--since={since}")
    # -I keeps the checked repository off the import path.
    code = subprocess.run([python, "-I", "-m", "unrot", *ours, *words]).returncode
    if summary.exists():
        with open(os.environ["GITHUB_STEP_SUMMARY"], "ab") as file:
            file.write(summary.read_bytes())
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as file:
        file.write(f"exit-code={code}\nreport={report}\n")
    tolerates_broken_links = os.environ.get("INPUT_FAIL", "").lower() == "false"
    return 0 if code == BROKEN and tolerates_broken_links else code


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp(prefix="unrot-", dir=os.environ.get("RUNNER_TEMP")))
    sys.exit(check(install(scratch / "venv"), scratch))
