"""One GitHub issue for each site, which is rewritten, closed and reopened."""

from hashlib import sha256

from unrot.fetch.forge import LONGEST_BODY, Forge
from unrot.fetch.service import ServiceError
from unrot.notify.news import News, Told
from unrot.output.digest import markdown

_TRUSTED = ("OWNER", "MEMBER", "COLLABORATOR")
_GONE = (301, 307, 404, 410)  # moved to another repository, or deleted


class Issue:
    def __init__(self, repository: str, token: str | None) -> None:
        self._forge = Forge(repository, token)

    def send(self, news: News) -> Told:
        digest = news.digest
        mark = f"<!-- unrot {sha256(ascii(digest.name).encode()).hexdigest()[:16]} -->"
        fields = {
            "title": news.subject[-250:],
            "body": "".join([mark, "\n", *markdown.render(digest, LONGEST_BODY - 5000)]),
        }
        is_open = bool(digest.reported) or not digest.runs[-1].counts
        if number := news.told.get("issue") or self._find(mark):
            try:
                self._forge.call("PATCH", f"/issues/{number}", fields | {"state": "open" if is_open else "closed"})
                return news.told | Told(issue=number)
            except ServiceError as error:
                if error.status not in _GONE:
                    raise
        if not is_open:
            return news.told
        return news.told | Told(issue=self._forge.call("POST", "/issues", fields)["number"])

    def _find(self, mark: str) -> int | None:
        """For when the history has been lost. Anybody can open an issue with the mark, so the author matters."""
        for issue in self._forge.listed("/issues?state=open"):
            is_ours = issue.get("author_association") in _TRUSTED or (issue.get("user") or {}).get("type") == "Bot"
            if is_ours and "pull_request" not in issue and (issue.get("body") or "").startswith(mark):
                return int(issue["number"])
        return None
