"""Full clones of real repositories, each at a fixed commit.

They are kept in the folder that `BENCH_CHECKOUTS` names, or else in `.bench`, as `OWNER+NAME`.
"""

import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(os.environ.get("BENCH_CHECKOUTS") or Path(__file__).resolve().parents[1] / ".bench")


def checkout(repository: str, commit: str) -> Path:
    """Clones it from GitHub if it is not there yet."""
    folder = FOLDER / repository.replace("/", "+")
    if not folder.exists():
        subprocess.run(["git", "clone", "-q", "--no-checkout", f"https://github.com/{repository}", folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "-q", commit], check=True)
    head = subprocess.run(["git", "-C", folder, "rev-parse", "HEAD"], capture_output=True, text=True).stdout.strip()
    if head != commit:
        sys.exit(f"{folder} is not at {commit}")
    return folder
