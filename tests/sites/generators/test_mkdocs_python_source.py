"""The outline of a Python file defines the same objects as the whole file."""

import ast
import sysconfig
from pathlib import Path

import pytest

from unrot.sites.generators.mkdocs.python_source import parse_outline, parse_python

SOURCES = {
    "parameters on several lines": "\nclass Kiln:\n  def fire(\n    self,\n  ) -> None:\n    a()\n\n  cone = 6\n",
    "tabs": "\nclass Kiln:\n\tdef fire(self):\n\t\ta()\n\tdef cool(self): ...\n",
    "a comment at the margin": "\ndef fire():\n    a()\n# b()\n    c()\ndef cool(): ...\n",
    "a list that goes on at the margin": "\ndef fire():\n    a = [\n1]\n    b = 2\ncone = 6\n",
    "an example in a docstring": '\nclass Kiln:\n    """As in:\n\n    def show():\n        a()"""\n    cone = 6\n',
    "code in two strings at the margin": (
        '\nclass Kiln:\n    a = """\ndef one():\n    """\n    def fire(self): ...\n    b = """\ndef two():\n    """\n'
    ),
    "a string that leaves its function": '\ndef fire():\n    a = """\ndef one():\n    """\ndef cool(): ...\n',
    "attributes that a nested function sets": (
        "\nclass Kiln:\n    def __init__(self):\n        def heat():\n            self.cone = 6\n"
    ),
    "type parameters": "\nclass Kiln[T]:\n    async def fire[U](self, a: U):\n        b()\n",
    "no line break at the end": "\ndef fire():\n    a()\n    ",
}


def without_functions_contents(module):
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name != "__init__":
            node.__class__, node.args, node.body, node.returns, node.type_params = ast.FunctionDef, None, [], None, []
    return ast.dump(module)


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_an_outline_differs_only_inside_functions(source):
    assert without_functions_contents(parse_outline(source)) == without_functions_contents(parse_python(source))


def test_an_outline_keeps_the_attributes_that_a_constructor_sets():
    assert "cone" in ast.dump(parse_outline(SOURCES["attributes that a nested function sets"]))


def test_a_functions_body_is_not_parsed():
    assert "heat" not in ast.dump(parse_outline("\ndef fire():\n    heat()\n"))


def test_the_outlines_of_real_files_differ_only_inside_functions():
    files = sorted(Path(sysconfig.get_path("stdlib"), "asyncio").glob("*.py"))
    assert files
    for file in files:
        source = file.read_text()
        assert without_functions_contents(parse_outline(source)) == without_functions_contents(parse_python(source))
