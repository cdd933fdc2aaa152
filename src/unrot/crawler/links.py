"""Every remote target that a crawl has met, and how far each has got.

`verdicts` has them all, with None while one is pending. The pipeline hears only of those that a page links to. The
others, from a sitemap or the end of a redirect, are in `_unlinked` until a page does. A target in `_put_aside` is not
requested unless a later link gives cause.
"""

from collections.abc import Mapping

from unrot.model import Outcome, RemoteTarget, Verdict
from unrot.run.pipeline import Pipeline


class Links:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.verdicts: dict[RemoteTarget, Verdict | None] = {}
        self.broken = 0
        self._unlinked: set[RemoteTarget] = set()
        self._put_aside: dict[RemoteTarget, Verdict] = {}  # each with the verdict that it gets if it stays there

    def unrequested(self, targets: set[RemoteTarget]) -> list[RemoteTarget]:
        """Takes the targets of a page. Returns those that are new, or were put aside."""
        for target in targets & self._unlinked:
            self._unlinked.remove(target)
            if verdict := self.verdicts[target]:
                self._pipeline.settle(target, verdict)
        return sorted(target for target in targets if target not in self.verdicts or target in self._put_aside)

    def is_put_aside(self, target: RemoteTarget) -> bool:
        return target in self._put_aside

    def take_up(self, target: RemoteTarget) -> None:
        self.verdicts[target] = None
        self._put_aside.pop(target, None)

    def take_up_unlinked(self, target: RemoteTarget) -> bool:
        """Returns whether it has yet to be requested."""
        if target not in self.verdicts:
            self._unlinked.add(target)
        elif target not in self._put_aside:
            return False
        self.take_up(target)
        return True

    def put_aside(self, target: RemoteTarget, verdict: Verdict) -> None:
        self.verdicts[target] = None
        self._put_aside.setdefault(target, verdict)

    def settle(self, target: RemoteTarget, verdict: Verdict) -> None:
        if verdict.outcome is Outcome.BROKEN:
            self.broken += 1
        self.verdicts[target] = verdict
        if target in self._unlinked:
            self._pipeline.remember(target, verdict)
        else:
            self._pipeline.settle(target, verdict)

    def close(self, unfinished: Verdict) -> Mapping[str, Verdict]:
        """Returns each URL's verdict. `unfinished` stands for those that are still pending."""
        while self._put_aside:
            self.settle(*self._put_aside.popitem())
        return {target.url: verdict or unfinished for target, verdict in self.verdicts.items()}
