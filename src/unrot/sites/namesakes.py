"""Finds files by name anywhere in the repository, for a link that may count from a folder which only code knows."""

from weakref import WeakKeyDictionary

from unrot.sites.site import Site
from unrot.sites.tree import files_under
from unrot.urls import paths

# For each site, the paths of the files and folders of its repository, by their names less any suffix.
_indexes: WeakKeyDictionary[Site, dict[str, list[str]]] = WeakKeyDictionary()


def top_of(site: Site) -> str:
    return site.tree.repository_root(site.root) or site.root


def namesakes(site: Site, path: str) -> list[str]:
    """The files, and then the folders, whose name is this path's with any suffix."""
    if site not in _indexes:
        top = top_of(site)
        files = list(files_under(site.tree, top))
        folders = paths.folders_holding(files)
        index = _indexes[site] = {}
        for one in (*files, *sorted(folder for folder in folders if paths.inside(folder, top))):
            index.setdefault(_stem(one), []).append(one)
    return _indexes[site].get(_stem(path), [])


def _stem(path: str) -> str:
    return paths.name_of(path).rsplit(".", 1)[0]
