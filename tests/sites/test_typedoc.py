from support.generators import GENERATED, MISSING, verdict_on
from support.tables import table

PROJECT = {
    ".git/HEAD": "",
    ".gitignore": "/docs/api",
    "docs/.vitepress/config.ts": "export default {}",
    "src/index.ts": "export * from './runner.js'\nexport { type Options } from './options'",
    "src/runner.ts": "export class Runner {\n  start() {}\n}",
    "src/options.ts": "export interface Options {}\nexport interface Secret {}",
}
CASES = {
    "a class of a module that is passed on": ("/api/classes/Runner", "ok"),
    "an interface that is listed": ("./api/interfaces/Options.md", "ok"),
    "with its module in front": ("/api/classes/core.Runner.md", "ok"),
    "in flat output": ("/api/Interface.Options.md", "ok"),
    "a member": ("/api/classes/Runner#start", "ok"),
    "one that may be inherited": ("/api/classes/Runner#stop", GENERATED),
    "another kind of declaration": ("/api/interfaces/Runner", GENERATED),
    "one that no index passes on": ("/api/interfaces/Secret", GENERATED),
    "a name that a package may supply": ("/api/classes/Client", GENERATED),
    "a typo": ("/api/classes/Runer", MISSING),
    "a folder that no build makes": ("/guide/classes/Runner", MISSING),
}


@table(("link", "expected"), CASES)
def test_pages_that_are_not_written_yet(tree, link, expected):
    assert verdict_on(tree, PROJECT, "docs/a.md", f"[x]({link})") == expected


def test_a_link_that_leads_out_of_the_site_stays_unsure(tree):
    files = PROJECT | {"docs/.vitepress/config.ts": "export default {base: '/kiln/'}"}
    assert verdict_on(tree, files, "docs/a.md", '<a href="/api/classes/Runner">x</a>') == GENERATED
