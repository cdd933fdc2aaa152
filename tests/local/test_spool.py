"""A fetched page comes back whole, also after it has waited on the disk."""

from unrot.local.spool import Kept, Spool
from unrot.model import Document, Kind, RemoteTarget

MEGABYTE = 2**20


def test_a_page_that_went_to_the_disk_keeps_the_links_that_are_still_needed():
    needed = RemoteTarget("https://kiln.dev/a#b", "https://kiln.dev/a", "b", trusted=False)
    settled = RemoteTarget("https://kiln.dev/c", "https://kiln.dev/c")
    links = {("/a#b", Kind.IMAGE): needed, ("/c", Kind.HTML): settled}
    pages = [Document(f"{number}.html", "html", data=bytes([number]) * MEGABYTE) for number in range(40)]
    spool = Spool(lambda target: target == needed)
    for number, page in enumerate(pages):
        spool.put(number, Kept(page, links))
    oldest, newest = spool.get(0), spool.get(39)
    spool.close()

    assert newest == Kept(pages[39], links)
    assert oldest == Kept(pages[0], {("/a#b", Kind.IMAGE): needed})
    (((_, kind), target),) = oldest.pending.items()
    assert kind is Kind.IMAGE
    assert target.fragment == "b"
