"""The examples in the README and docs/ run, and give the documented output."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import corpora
import pytest
from helpers import DATA, ROOT, execute_code_blocks, find_code_blocks, get_label_counts, write_file

from conll_eval import CoNLLEvaluation
from conll_eval.readers import registry

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def parametrize_pages(language):
    pages = [page for page in PAGES if find_code_blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture(autouse=True)
def _copy_reference_data(_use_temporary_directory):
    shutil.copytree(DATA, "reference_data")


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@parametrize_pages("console")
def test_console_examples(page):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, expected in re.findall(
        r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(find_code_blocks(page, "console"))
    ):
        process = subprocess.run(command, shell=True, env=environment, capture_output=True, encoding="utf-8")
        # Resampled figures may move with numpy's release, which does not promise the same random stream.
        resampled = r"(?<=p = )[\d.]+|[-+\d.]+ to [-+\d.]+"
        assert re.sub(resampled, "", process.stdout + process.stderr) == re.sub(resampled, "", expected), command


@parametrize_pages("pycon")
def test_python_sessions(page):
    text = "".join(find_code_blocks(page, "pycon")).replace("\n\n", "\n<BLANKLINE>\n")
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test).failed == 0


@pytest.mark.parametrize("name", ["analysis.md", "conlleval.md"])
def test_pytest_recipes(name):
    (recipe,) = (
        function for key, function in execute_code_blocks(ROOT / "docs" / name).items() if key.startswith("test_")
    )
    recipe()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_resolve(page):
    prose = re.sub("`[^`\n]*`", "code", page.read_text("utf-8"))
    for name, anchor in re.findall(r"\]\(([\w./]+)(?:#([\w-]+))?\)", prose):
        assert (page.parent / name).is_file()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in (page.parent / name).read_text("utf-8").lower()


def test_example_reader_works_in_every_command(cli, monkeypatch):
    module = SimpleNamespace(**execute_code_blocks(ROOT / "docs" / "development.md"))
    monkeypatch.setitem(sys.modules, "conll_eval.readers.piped_file", module)
    monkeypatch.setattr(registry, "FORMATS", [registry.Format("piped_file"), *registry.FORMATS])
    write_file("gold.txt", "Ada B-PER\nleft O\nBath B-LOC\n\n" * 6)
    write_file("run.piped", "Ada|B-PER left|O Bath|O\n" * 6)
    arguments = ["run.piped", "--gold", "gold.txt", "--format", "json"]
    assert get_label_counts(cli("score", *arguments).json) == {"LOC": [0, 0, 6], "PER": [6, 0, 0]}
    assert [mistake["gold"]["text"] for mistake in cli("mistakes", *arguments).json["mistakes"]] == ["Bath"] * 6
    assert cli("compare", "gold.txt", *arguments).json["pairs"][0]["fixed"] == 6
    for command in ("explain", "validate", "gate --min-f1 66", "track --name a --history runs"):
        assert cli(*command.split(), *arguments).status == 0


def test_development_page_lists_each_directory_and_module():
    page = (ROOT / "docs" / "development.md").read_text("utf-8")
    table = page[page.index("| Modules | Job |") : page.index("## Adding a format")]
    listed_names = re.findall(r"`(\w+)/?`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", table)))
    paths = (ROOT / "conll_eval").glob("[a-z]*")
    assert sorted(listed_names) == sorted(path.stem for path in paths if path.is_dir() or path.suffix == ".py")


def test_ci_runs_the_readme_test_command():
    assert find_code_blocks(ROOT / "README.md", "sh")[1].strip() in (ROOT / ".ci" / "run").read_text()


@pytest.mark.spark
@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas:FutureWarning")
def test_spark_recipe(monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    pairs = list(corpora.generate_sentences(1, 20_000))
    with SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        frame = spark.createDataFrame(pairs, ["tags", "guess"]).repartition(7)
        recipe = execute_code_blocks(ROOT / "docs" / "library.md")["evaluate_on_spark"]
        merged, empty = (recipe(data_frame, lambda: lambda row: row["guess"]) for data_frame in (frame, frame.limit(0)))
    assert "Total Gold Phrases: 0.0" in str(empty)
    assert str(merged) == str(CoNLLEvaluation("tags").add(*zip(*pairs, strict=True)))
