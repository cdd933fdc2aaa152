"""Finds the browser, without importing what drives it."""

import os
import shutil
from importlib.util import find_spec

from unrot.config.settings import Settings
from unrot.errors import UsageError

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
_USUAL_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    os.path.expandvars(r"%ProgramFiles%\Google\Chrome\Application\chrome.exe"),
    os.path.expandvars(r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe"),
)


def find_browser(settings: Settings) -> str | None:
    """None if pages cannot be rendered, which is an error only where the user has asked for it."""
    if settings.render == "never":
        return None
    names = [settings.browser] if settings.browser else [*_NAMES, *_USUAL_PLACES]
    program = next(filter(None, map(shutil.which, names)), None)
    if program and find_spec("playwright"):
        return program
    if settings.render or settings.browser:
        if not find_spec("playwright"):
            raise UsageError("rendering needs an extra: install unrot[browser]")
        raise UsageError("rendering needs Chromium, and none was found", "Install it, or name it with --browser.")
    return None
