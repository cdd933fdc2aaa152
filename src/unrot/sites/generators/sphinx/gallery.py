"""The pages and labels that sphinx-gallery makes of each folder of example scripts."""

from unrot import lazy
from unrot.sites.generator import Generator
from unrot.sites.spec import per_site
from unrot.sites.tree import files_under
from unrot.urls import paths

_PAGES_OF_EACH_FOLDER = ("index", "sg_execution_times")
_PICTURE = lazy.pattern(r"(.*)/images/(?:thumb/)?sphx_glr_([^/]+)_(\d{3}|thumb)\.\w+")


@per_site
def folders(site: Generator) -> dict[str, str]:
    """The folder of examples behind each gallery, where the settings are known and the examples are there."""
    options = site.settings.child("sphinx_gallery_conf").as_written()
    galleries, examples = options.child("gallery_dirs"), options.child("examples_dirs")
    is_used = any("sphinx_gallery" in name for name in site.settings.child("extensions").texts()) or options.is_set
    if not (is_used and galleries.is_fully_known and examples.is_fully_known):
        return {}
    pairs = zip(galleries.texts() or ["auto_examples"], examples.texts() or ["../examples"], strict=False)
    named = {paths.join(site.root, gallery): paths.join(site.root, scripts) for gallery, scripts in pairs}
    return {gallery: scripts for gallery, scripts in named.items() if site.tree.entries(scripts)}


@per_site
def documents(site: Generator) -> dict[str, str]:
    """The script or the folder behind each page, by Sphinx's name for that page."""
    found = {}
    for gallery, scripts in folders(site).items():
        for file in files_under(site.tree, scripts):
            name = paths.inside(f"{gallery}/{paths.inside(file, scripts)}", site.root)
            if name and "/" in name and paths.suffix_of(file) in ("py", "rst", "txt", "ipynb", "md"):
                found[name.rpartition(".")[0]] = file
                found |= {f"{name.rpartition('/')[0]}/{page}": paths.parent(file) for page in _PAGES_OF_EACH_FOLDER}
    return found


def _label_of(path: str) -> str:
    return f"sphx_glr_{path.replace('/', '_')}".lower()


def labels(site: Generator) -> dict[str, str]:
    """A script's label ends with its suffix, and a folder's with its name."""
    found = {}
    for name, source in documents(site).items():
        if name.endswith("/index"):
            found[_label_of(name.removesuffix("/index"))] = source
        elif source.endswith(".py"):
            found[_label_of(f"{name}.py")] = source
    return found


def is_label_of_a_script(site: Generator, label: str) -> bool:
    """Whether it has that form, in a gallery whose scripts are all known."""
    starts = tuple(_label_of(f"{paths.inside(gallery, site.root)}/") for gallery in folders(site))
    return label.startswith(starts) and label.endswith(".py")


def script_that_draws(site: Generator, path: str) -> str | None:
    """For a script's thumbnail or its first picture. Only running it tells how many more it draws."""
    picture = _PICTURE.fullmatch(path)
    if not picture or picture[3] not in ("thumb", "001"):
        return None
    return documents(site).get(paths.inside(f"{picture[1]}/{picture[2]}", site.root) or "")


def lacks(site: Generator, path: str) -> bool:
    """Whether the path is that of a gallery's page or picture, and has no script behind it."""
    if picture := _PICTURE.fullmatch(path):
        path = f"{picture[1]}/{picture[2]}.rst"
    stem, _, suffix = path.rpartition(".")
    if suffix not in ("rst", "md", "ipynb", "html") or paths.inside(stem, site.root) in documents(site):
        return False
    for gallery, scripts in folders(site).items():
        if inner := paths.inside(stem, gallery):
            return not site.tree.is_ignored(f"{scripts}/{inner}.py")
    return False
