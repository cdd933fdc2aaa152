"""unrot checks links. `check` and `crawl` are the way in; docs/library.md has examples."""

from unrot.api import Interrupted, check, check_async, crawl, crawl_async, links
from unrot.config.settings import Settings
from unrot.errors import InputError, UnrotError, UsageError
from unrot.model import Finding, Occurrence, Outcome, Report, Suggestion, Verdict, Watcher
from unrot.reasons import Reason
from unrot.version import VERSION

__version__ = VERSION
__all__ = [
    "Finding",
    "InputError",
    "Interrupted",
    "Occurrence",
    "Outcome",
    "Reason",
    "Report",
    "Settings",
    "Suggestion",
    "UnrotError",
    "UsageError",
    "Verdict",
    "Watcher",
    "check",
    "check_async",
    "crawl",
    "crawl_async",
    "links",
]
