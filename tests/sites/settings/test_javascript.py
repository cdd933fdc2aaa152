from support.settings import shown
from support.tables import table
from unrot.sites.settings.javascript import read_javascript
from unrot.workspace.disk import DiskTree

NEIGHBOURS = {
    "esm.ts": "export const name = 'x'; export default {a: 'y'}",
    "common.js": "module.exports = {name: 'x'}",
    "data.json": '{"name": "x"}',
    "again/index.ts": "export * from '../esm'",
}
DOUBLING = "".join(f"const a{n + 1} = [...a{n}, ...a{n}];" for n in range(60))
CASES = {
    "a literal": ("export default {a: 'x\\u0041'}", "xA"),
    "absent": ("export default {b: 'x', c: {a: 'y'}} // a: 'z'", ""),
    "a constant with a type": ("const A: string = 'x'; export default {a: A}", "x"),
    "casts": ("export default {a: 'x' as const} satisfies Config", "x"),
    "a template and a sum": ("const b = 'x'; export default {a: `/${b}` + '/'}", "/x/"),
    "a spread": ("const b = {a: 'x'}; module.exports = {a: 'y', ...b}", "x"),
    "a wrapper": ("export default withMermaid(defineConfig({a: 'x'}))", "x"),
    "a function": ("export default async function () { return {a: b('x')} }; function b(c) { return c }", "x"),
    "a later assignment": ("const b = {}; module.exports = b; b.a = 'x'", "x"),
    "a known condition": ("const b = false; export default {a: b ? 'y' : 'x'}", "x"),
    "a list that is built": ("const a = ['x'].map(b => b + '1'); a.push('y'); export default {a}", "x1 y"),
    "a loop over a list": ("const a = []; for (const b of ['x', 'y']) a.push(b); export default {a}", "x y"),
    "one that may be left": (
        "const a = []; for (const b of ['x']) { if (c) break; a.push(b) } export default {a}",
        "x?",
    ),
    "forEach": ("const a = []; ['x', 'y'].forEach(b => a.push(b)); export default {a}", "x y"),
    "a relative path": ("export default {a: path.relative(__dirname, 'b/x')}", "b/x"),
    "a path": ("export default {a: path.resolve(__dirname, 'b', '../x')}", "x"),
    "string methods": ("export default {a: ' A/b '.trim().toLowerCase().replace(/(\\w)\\//, '$1-')}", "a-b"),
    "a regular expression that might never finish": ("export default {a: 'aa'.replace(/(a+)+b/, '')}", "?"),
    "entries": ("export default {a: Object.entries({b: 'c'}).flatMap(([k, v]) => [k, v])}", "b c"),
    "a table from entries": ("export default Object.fromEntries([['a', 'x']])", "x"),
    "a named import": ("import {name as a} from './esm.js'; export default {a}", "x"),
    "a default import": ("import b from './esm'; export default {...b}", "y"),
    "a re-export": ("import * as b from './again'; export default {a: b.name}", "x"),
    "require": ("const {name: a} = require('./common'); module.exports = {a}", "x"),
    "JSON": ("import b from './data.json'; export default {a: b.name}", "x"),
    "the environment": ("export default {a: process.env.A}", "?"),
    "with a fallback": ("export default {a: process.env.A ?? 'x'}", "x?"),
    "an unknown condition": ("let a = 'y'; if (process.env.A) a = 'x'; export default {a}", "x?"),
    "no guess from the rarer branch": ("export default {a: isDev ? 'x' : latest()}", "?"),
    "but its list may be there": ("export default {a: [...(isDev ? ['x'] : [])]}", "x?"),
    "a package": ("import {a} from 'package'; export default {a}", "?"),
    "an unknown spread may supply it": ("export default {...shared}", "?"),
    "or replace it": ("export default {a: 'x', ...shared}", "x?"),
    "but not what follows": ("export default {...shared, a: 'x'}", "x"),
    "an unknown function": ("export default tweak({a: 'x'})", "x?"),
    "a file that imports itself": ("import b from './config'; export default {a: b.a}", "?"),
    "endless recursion": ("const b = () => b() + b(); export default {a: b()}", "?"),
    "endless growth": (f"const a0 = [1]; {DOUBLING} export default {{a: 'x'}}", "?"),
    "deep nesting": ("export default " + "[" * 5000 + "]" * 5000, "?"),
    "no code at all": ("}{ <", "?"),
}


def read(tree, code):
    root = tree(NEIGHBOURS | {"config.ts": code}).as_posix()
    return read_javascript(DiskTree(), f"{root}/config.ts", root)


@table(("code", "expected"), CASES)
def test_values(tree, code, expected):
    assert shown(read(tree, code).get("a")) == expected


def test_a_value_stands_where_it_was_written(tree):
    position = read(tree, "\nconst é = 'x'\nexport default {a: é}").get("a").position
    assert (position.line, position.column) == (2, 11)
