"""The system clipboard, through whichever of its programs is installed."""

import base64
import shutil
import subprocess
import sys

_PROGRAMS = (
    (["pbcopy"], "utf-8"),
    (["wl-copy"], "utf-8"),
    (["xclip", "-selection", "clipboard"], "utf-8"),
    (["xsel", "--clipboard", "--input"], "utf-8"),
    (["clip.exe"], "utf-16"),
)


def copy(text: str) -> str:
    """Returns what to tell the user."""
    for (program, *arguments), encoding in _PROGRAMS:
        if path := shutil.which(program):
            try:
                # These programs stay behind to serve the selection, so they must not inherit our output.
                quiet = subprocess.DEVNULL
                data = text.encode(encoding, "replace")
                subprocess.run([path, *arguments], input=data, stdout=quiet, stderr=quiet, timeout=5, check=True)
            except (OSError, subprocess.SubprocessError):
                continue
            return "the report is on the clipboard"
    if sys.stderr.isatty():  # OSC 52, which also works through ssh
        sys.stderr.write(f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\a")
        return "the terminal was asked to put the report on the clipboard"
    return "nothing was copied: no clipboard program works here; install wl-clipboard, xclip or xsel"
