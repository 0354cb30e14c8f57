import ast
import graphlib
import pickle
import pydoc
import subprocess
import sys

import pytest
from helpers import CLEAN, ROOT, write_file

from conll_eval import seqeval

PACKAGE = ROOT / "conll_eval"
TUPLE_METHODS = ("_replace", "_asdict", "_fields")

# A module may import only from its own subpackage, and from those in earlier layers.
LAYERS = [
    "version errors",
    "core",
    "options io reports",
    "schema scores",
    "annotations",
    "readers",
    "pipeline",
    "classification text",
    "analysis",
    "scoring",
    "compat seqeval huggingface",
    "regression",
    "tracking",
    "cli",
    "__main__ __init__",
]


def find_imported_modules(source):
    """Return the package modules that `source` imports at module level, in a function or under TYPE_CHECKING."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    internal_names = [name.split(".", 1)[1] for name in names if name.startswith("conll_eval.")]
    return {name for name in internal_names if (PACKAGE / f"{name.replace('.', '/')}.py").is_file()}


def build_import_graph():
    paths = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    return {name: find_imported_modules(path.read_text("utf-8")) for name, path in paths.items()}


def find_upward_imports(module, imported_modules):
    layer_indices = {name: index for index, names in enumerate(LAYERS) for name in names.split()}
    subpackage = module.split(".")[0]
    return {
        name
        for name in imported_modules
        if name.split(".")[0] != subpackage and layer_indices[name.split(".")[0]] >= layer_indices[subpackage]
    }


def test_imports_follow_the_layer_order():
    violations = {
        module: find_upward_imports(module, imported_modules)
        for module, imported_modules in build_import_graph().items()
    }
    assert {module: names for module, names in violations.items() if names} == {}


@pytest.mark.parametrize(
    "line", ["from conll_eval.scoring import score", "from conll_eval import scoring", "import conll_eval.scoring"]
)
@pytest.mark.parametrize("enclosing_code", ["def f():\n    ", "if TYPE_CHECKING:\n    "])
def test_nested_upward_import_is_detected(enclosing_code, line):
    assert find_upward_imports("core.tags", find_imported_modules(enclosing_code + line)) == {"scoring"}


def test_import_graph_is_acyclic():
    graph = build_import_graph()
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(graph)


def test_each_public_name_is_imported_lazily():
    code = "import sys, conll_eval; print(*sorted(name for name in sys.modules if name.startswith('conll_eval')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "conll_eval conll_eval.version\n"


def run_without_modules(modules, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); import conll_eval.__main__"
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize("command", ["score", "mistakes", "explain"])
def test_scoring_entities_loads_no_extra(command):
    blocked_modules = ["numpy", "torch", "typing_extensions", "conll_eval.text", "conll_eval.classification"]
    assert "52.17" in run_without_modules(blocked_modules, command, CLEAN).stdout


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [
        ("numpy", "stats", ["compare", CLEAN, CLEAN]),
        ("numpy", "dashboard", ["dashboard", ".", "--output", "page.html"]),
        ("vl_convert", "dashboard", ["dashboard", ".", "--output", "page.html"]),
        ("pyarrow", "parquet", ["score", "a.parquet"]),
        ("spacy", "spacy", ["score", "a.spacy"]),
        ("sacrebleu", "text", ["text", "a.txt", "--reference", "a.txt"]),
        ("nltk", "text", ["text", "a.txt", "--reference", "a.txt", "--metric", "rouge", "--stem"]),
        ("torch", "bertscore", ["text", "a.txt", "--reference", "a.txt", "--metric", "bertscore"]),
    ],
)
def test_missing_extra_error_gives_the_install_command(module, extra, arguments):
    write_file("a.txt", "some text.\n")
    process = run_without_modules([module], *arguments)
    assert process.returncode == 2
    assert process.stderr.replace('"', "").endswith(f"{sys.executable} -m pip install conll-eval[{extra}]\n")


def test_help_and_type_hints_work_without_extras():
    code = """
import sys
sys.modules.update(dict.fromkeys(["numpy", "altair", "jinja2", "vl_convert", "typing_extensions", "sacrebleu"]))
import inspect, pydoc, typing
import conll_eval
from conll_eval import *
for name in conll_eval.__all__:
    value = getattr(conll_eval, name)
    typing.get_type_hints(value.__init__ if inspect.isclass(value) and "__init__" in vars(value) else value)
print(pydoc.render_doc(conll_eval, renderer=pydoc.plaintext), typing.get_type_hints(score)["return"])
"""
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "Check that a score reaches a minimum" in process.stdout, process.stderr
    assert process.stdout.endswith("<class 'conll_eval.scores.Scores'>\n")


@pytest.mark.parametrize(("function", "measure"), [("f1_score", "f-score"), ("recall_score", "recall")])
def test_each_seqeval_function_has_its_own_docstring(function, measure):
    text = pydoc.render_doc(getattr(seqeval, function), renderer=pydoc.plaintext)
    assert (f"{function}(\n    y_true" in text, f"Compute the {measure} " in text) == (True, True)
    assert pickle.loads(pickle.dumps(getattr(seqeval, function))) is getattr(seqeval, function)


def test_private_attributes_are_not_accessed_externally():
    def is_external_access(node):
        is_private = node.attr.startswith("_") and not node.attr.endswith("__") and node.attr not in TUPLE_METHODS
        return is_private and ast.unparse(node.value) not in ("self", "super()", "other", "Progress", "os")

    for path in PACKAGE.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        assert [
            ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute) and is_external_access(node)
        ] == [], path


def test_conlleval_starts_without_attrs():
    code = "import sys; sys.modules['attr'] = None; from conll_eval.cli.entry import conlleval; sys.exit(conlleval())"
    process = subprocess.run([sys.executable, "-c", code, CLEAN], capture_output=True, text=True)
    assert "FB1:  52.17" in process.stdout, process.stderr
