"""GitLab's Code Quality report."""

from collections.abc import Iterator

from unrot.model import Report
from unrot.output.json import dumps
from unrot.output.rows import rows
from unrot.output.terminal import safe


def render(report: Report) -> Iterator[str]:
    issues = [
        {
            "description": safe(row.message),
            "check_name": f"unrot/{row.verdict.reason}",
            "fingerprint": row.fingerprint,
            "severity": "major" if row.is_broken else "info",
            "location": {"path": row.path, "lines": {"begin": row.at.line}},
        }
        for row in rows(report)
    ]
    yield dumps(issues) + "\n"
