import json

from support.generators import CASE, GENERATED, MISSING, NO_ANCHOR, faults_in, verdict_on
from support.tables import table

PAGE = """## What's new?
## Config.json options
## Fees & billing
## Read/write (fast)
## Use `--force`
## Dup
## Dup
## Own {#My_Id}
##### Deep
<ParamField body="maxTokens" type="number" />
<ResponseField name="user_id" />
<Accordion title="Why: and how?">a</Accordion>
<Update label="May 1, 2025">a</Update>
<Steps><Step title="Install it">a</Step></Steps>
<Tabs><Tab title="Node.js">a</Tab></Tabs>
"""
API = {
    "openapi": "3.1.0",
    "paths": {"/pets/{id}": {"get": {"summary": "Get a pet", "tags": ["Pet Store"]}, "delete": {}}},
}
LOCAL_API = {"tabs": [{"tab": "API", "openapi": "api.json"}]}
REMOTE_API = {"openapi": {"source": "https://site-a.dev/api.json", "directory": "ref"}}
OLD = [{"source": "/old/:slug*", "destination": "/guide/:slug*"}]


def case(text, expected, files=None, **settings):
    site = {"docs.json": json.dumps({"navigation": {}} | settings), "guide/b.mdx": PAGE, "api.json": json.dumps(API)}
    return site | (files or {}), "guide/a.mdx", text, expected


FOUND_IDS = ["what’s-new", "config-json-options", "fees-&-billing", "read/write-fast", "use-force", "dup-2", "My_Id"]
FOUND_IDS += ["param-max-tokens", "param-user-id", "why-and-how", "may-1-2025", "install-it", "node-js"]
CASES = {f"the id {name}": case(f"[x](/guide/b#{name})", "ok") for name in FOUND_IDS}
CASES |= {f"no id {name}": case(f"[x](/guide/b#{name})", NO_ANCHOR) for name in ("whats-new", "dup-1", "own", "deep")}
CASES |= {
    "a missing page": case("[x](/guide/c)", MISSING),
    "a folder that is not there": case("[x](/gone/guide/b)", MISSING),
    "the usual base path": case("[x](/docs/guide/b)", GENERATED),
    "a relative file": case("[x](./b.mdx#dup)", "ok"),
    "a card": case('<Card title="C" href="/guide/c" />', MISSING),
    "a folder of pages": case("[x](/guide)", "ok"),
    "an index": case("[x](/more#gone)", NO_ANCHOR, {"more/index.mdx": ""}),
    "an ignored page": case("[x](/guide/b)", MISSING, {".mintignore": "b.mdx"}),
    "a missing image": case("![x](/images/a.png)", MISSING),
    "a redirect": case("[x](/old/b#dup)", "ok", redirects=OLD),
    "a redirect to nothing": case("[x](/old/c)", MISSING, redirects=OLD),
    "a loop": case("[x](/c)", MISSING, redirects=[{"source": "/c", "destination": "/c"}]),
    "a missing snippet": case("import A from '/snippets/a.mdx'\n\n<A />", MISSING),
    "a missing component": case("import { A } from '/snippets/a.jsx'\n\n<A />", MISSING),
    "a snippet's heading": case("[x](#part)\n\n<Snippet file='a.mdx' />", "ok", {"snippets/a.mdx": "## Part"}),
    "an operation's page": case("[x](/api-reference/pet-store/get-a-pet)", "ok", navigation=LOCAL_API),
    "an operation with no summary": case("[x](/api-reference/delete-pets)", "ok", navigation=LOCAL_API),
    "no such operation": case("[x](/api-reference/pet-store/get-a-cat)", MISSING, navigation=LOCAL_API),
    "a remote description": case("[x](/ref/pets/list)", GENERATED, navigation=REMOTE_API),
    "outside a remote description's folder": case("[x](/guide/list)", MISSING, navigation=REMOTE_API),
    "a description that makes no pages": case("[x](/ref/list)", MISSING, api=REMOTE_API),
    "an operation's parameter": case("---\napi: GET /a\n---\n[x](#body-name)", GENERATED),
    "a variable": case("[x](/guide/{{name}})", "ok", variables={"name": "b"}),
    "that names no page": case("[x](/guide/{{name}})", MISSING, variables={"name": "c"}),
    "one that is not set": case("[x](/guide/{{name}})", GENERATED),
    "one in a heading": case("[x](#new-in-b)\n\n## New in {{name}}", "ok", variables={"name": "b"}),
    "a page's operation": case("---\nopenapi: get /pets/{id}/\n---", "ok"),
    "in a file that it names": case("---\nopenapi: 'api DELETE /pets/{id}'\n---", "ok"),
    "in a file that is gone": case("---\nopenapi: /old.json GET /pets/{id}\n---", MISSING),
    "with another method": case("---\nopenapi: POST /pets/{id}\n---", MISSING),
    "one that a remote file may have": case("---\nopenapi: GET /a\n---\n[x](/guide/b)", "ok", api=REMOTE_API),
    "a page of the host's application": case("[x](/pricing)", GENERATED),
    "Markdown in a prop": case('<Card description="See [the guide](/guide/c)." />', MISSING),
    "but not in one for code": case('<Demo code="[a](/guide/c)" />\n\n[x](/guide/b)', "ok"),
    "no parameter": case("---\napi: GET /a\n---\n[x](#setup)", NO_ANCHOR),
}


@table(CASE, CASES)
def test_links(tree, files, page, text, expected):
    assert verdict_on(tree, files, page, text) == expected


def test_navigation(tree):
    files = {
        "docs.json": '{"logo": {"light": "/logo.svg"},\n"navigation": {"tabs": [{"$ref": "nav/api.json"},\n'
        '{"$ref": "nav/gone.json"}]},\n"redirects": [{"source": "/old", "destination": "/gone"}]}',
        "nav/api.json": '{"openapi": "api.json", "pages": ["a", "GET /pets/{id}",\n"b",\n"GET /cats"]}',
        "api.json": json.dumps(API),
        "a.mdx": "",
    }
    expected = ["docs.json:1 /logo.svg", "docs.json:3 nav/gone.json", "docs.json:4 /gone"]
    expected += ["nav/api.json:2 b", "nav/api.json:3 GET /cats"]
    assert faults_in(tree, files) == dict.fromkeys(expected, "broken")


def test_a_tab_of_mint_json_names_a_folder(tree):
    files = {"mint.json": '{"tabs": [{"url": "api"}],\n"navigation": [{"pages": ["a", "b"]}]}', "a.mdx": ""}
    assert faults_in(tree, files) == {"mint.json:2 b": "broken"}
