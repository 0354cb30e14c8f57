"""docs/api.md has every public name, and each public function's docstring says how to call it."""

import inspect
import pydoc
import re
import typing
from importlib import import_module
from types import NoneType

import pytest
from helpers import ROOT

from conll_eval.reports.result import Result

PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"(?ms)^## (\S+)\n(.*?)(?=^## |\Z)", PAGE))
SUBMODULES = ("huggingface", "seqeval", "text", "classification", "analysis.significance")
MODULES = ["conll_eval", *(f"conll_eval.{name}" for name in SUBMODULES)]
PUBLIC = {
    f"{module}.{name}": getattr(import_module(module), name)
    for module in MODULES
    for name in import_module(module).__all__
}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}


def parse_table_rows(section):
    """Return the cells of each body row of the table in `section`."""
    return [line.strip("| ").split(" | ") for line in SECTIONS[section].splitlines() if line.startswith("| `")]


def get_documented_names(module):
    """Return each name in the first column, with its parameter list if the page has one."""
    first_cells = " ".join(row[0] for row in parse_table_rows(module))
    return dict(re.findall(r"`(\w+)(\(.*?\))?`", first_cells))


def format_signature(value):
    """Return the signature of `value` without annotations and defaults."""
    parameters = inspect.signature(value).parameters.values()
    return str(inspect.Signature([inspect.Parameter(parameter.name, parameter.kind) for parameter in parameters]))


def get_return_type(function):
    return typing.get_type_hints(function)["return"]


@pytest.mark.parametrize("module", MODULES)
def test_page_lists_exactly_the_public_names(module):
    assert sorted(get_documented_names(module)) == sorted(import_module(module).__all__)


@pytest.mark.parametrize("module", MODULES)
def test_documented_signatures_match_the_code(module):
    documented = {name: signature for name, signature in get_documented_names(module).items() if signature}
    assert documented == {name: format_signature(PUBLIC[f"{module}.{name}"]) for name in documented}


def test_page_lists_each_result_with_existing_attributes():
    documented = set()
    for functions, result, *attributes in parse_table_rows("Results"):
        for name in re.findall(r"`(\w+)`", functions):
            result_type = get_return_type(FUNCTIONS[f"conll_eval.{name}"])
            assert result.startswith(f"`{result_type.__name__}`")
            assert set(re.findall(r"`(\w+)`", "".join(attributes))) <= set(dir(result_type))
            documented.add(f"conll_eval.{name}")
    top_level = {name: value for name, value in FUNCTIONS.items() if name.count(".") == 1}
    assert documented == {
        name for name, value in top_level.items() if Result in getattr(get_return_type(value), "__mro__", ())
    }


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_docstring_documents_each_parameter_and_the_return_value(function):
    docstring = inspect.getdoc(function)
    parameters = inspect.signature(function).parameters
    assert [name for name in parameters if not re.search(rf"(?m)^ +[*\w, ]*\b{name}\b[\w, ]*:", docstring)] == []
    assert ("Returns:" in docstring) == (get_return_type(function) is not NoneType)
    assert "Raises:" in docstring or function.__module__.endswith("significance")


@pytest.mark.parametrize("name", ["score", "score_file", "mistakes", "explain", "gate", "validate", "convert"])
def test_docstring_names_each_option(name):
    function = FUNCTIONS[f"conll_eval.{name}"]
    (options_type,) = typing.get_args(typing.get_type_hints(function)["options"])
    assert set(typing.get_type_hints(options_type)) <= set(re.findall(r"\w+", inspect.getdoc(function)))


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if callable(value)])
def test_help_and_type_hints_resolve_for_each_public_name_and_method(name):
    value = PUBLIC[name]
    assert value.__name__ in pydoc.render_doc(value, renderer=pydoc.plaintext)
    methods = [method for _, method in inspect.getmembers(value, inspect.isfunction)] if inspect.isclass(value) else []
    for member in (value, *methods):
        assert typing.get_type_hints(member).keys() >= inspect.get_annotations(member).keys()
