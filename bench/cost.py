"""What a command costs."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    output: str


def tool(name: str) -> str:
    path = shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    return path or sys.exit(f"{name} is not installed: run `make bench`")


def cost(command: list[str], *, every_process: bool = False, **options: Any) -> Cost:
    """Memory is the largest process's peak, or with `every_process` the peak of their sum."""
    with tempfile.TemporaryFile("w+") as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL, **options)
        while not (ended := os.wait4(process.pid, os.WNOHANG if every_process else 0))[0]:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        output.seek(0)
        return Cost(seconds, peak // 2**20 if every_process else ended[2].ru_maxrss // 1024, output.read())
