"""Builds the tests' tiny sites with the real generators, and follows each probe link as a browser would.

    python tools/real_builds.py [NAME...]

Each generator's command must be on PATH. For Docusaurus and VitePress, set NODE_MODULES to a folder that has them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import html5lib

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.tiny_sites import DEAD, OK, SITES, UNSURE, TinySite

# The command that builds into out/, the path that the site is published under, and the probe page's URL.
BUILDS = {
    "MkDocs": ("mkdocs build -q -d out", "", "/guide/a/"),
    "mdBook": ("mdbook build -d out", "", "/guide/a.html"),
    "Docusaurus": ("node_modules/.bin/docusaurus build --out-dir out", "/kiln", "/kiln/manual/guide/a"),
    "VitePress": ("node_modules/.bin/vitepress build . --outDir out", "", "/guide/a.html"),
    "Hugo": ("hugo --quiet -d out", "", "/guide/a/"),
    "Jekyll": ("jekyll build -q -d out", "/kiln", "/kiln/guide/a/"),
    "Sphinx": ("sphinx-build -q . out", "", "/guide/a.html"),
}


def served(out: Path, base: str, path: str) -> Path | None:
    if not path.startswith(f"{base}/"):
        return None
    names = (path, f"{path}/index.html", f"{path}.html")
    return next((file for name in names if (file := out / name[len(base) + 1 :]).is_file()), None)


def elements(file: Path) -> list:
    return list(html5lib.parse(file.read_text(), namespaceHTMLElements=False).iter())


def disagreements(site: TinySite, folder: Path) -> list[str]:
    command, base, probe_url = BUILDS[site.name]
    links = {link: answer for link, answer in site.links.items() if answer != UNSURE}
    for name, text in site.with_probe(links).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if command.startswith("node_modules"):
        (folder / "node_modules").symlink_to(os.environ["NODE_MODULES"])
        (folder / "package.json").write_text("{}")
    build = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True)
    if build.returncode or not (probe := served(folder / "out", base, probe_url)):
        return [f"the build failed: {(build.stdout + build.stderr)[-1500:]}"]
    hrefs = {"".join(tag.itertext()).strip(): tag.get("href") for tag in elements(probe) if tag.tag == "a"}
    found = []
    for number, (link, answer) in enumerate(links.items()):
        href = hrefs.get(f"probe{number}")
        url = urlsplit(urljoin(probe_url, href or "/\0"))
        file = served(folder / "out", base, re.sub("/+", "/", unquote(url.path)))
        works = file and (not url.fragment or any(tag.get("id") == unquote(url.fragment) for tag in elements(file)))
        if (OK if works else DEAD) != answer:
            found.append(f"{link} is built as {href}, which is not {answer}")
    return found


def main() -> int:
    failed = False
    for name in sys.argv[1:] or SITES:
        program = BUILDS[name][0].split()[0]
        if not (os.environ.get("NODE_MODULES") if "/" in program else shutil.which(program)):
            print(f"{name}: NOT CHECKED, since {program} is not installed")
            continue
        with tempfile.TemporaryDirectory() as folder:
            found = disagreements(SITES[name], Path(folder))
        print(f"{name}: {len(found)} disagreements", *found, sep="\n  ")
        failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
