"""--config, and the help of each command."""

import shlex

import pytest
from helpers import DATA, ROOT, format_columns, get_label_counts, write_file

from conll_eval.analysis.mistake_finder import KINDS
from conll_eval.analysis.tasks import TASK_NAMES
from conll_eval.cli.choices import DEFINITIONS
from conll_eval.cli.main import COMMANDS, build_parser
from conll_eval.core.schemes import SCHEMES
from conll_eval.text.corpus import METRICS

NEW = DATA / "example" / "new.txt"


@pytest.fixture
def score_with(cli):
    def run_score(config, *flags, name="eval.toml"):
        return cli("score", NEW, "--config", write_file(name, config), "--format", "json", *flags)

    return run_score


@pytest.mark.parametrize(
    "config",
    [
        'labels = ["PER", "PLACE"]\n[rename]\nLOC = "PLACE"',
        'labels = "PER,PLACE"\nrename = "LOC=PLACE"\ngold-column = 2\npredicted_column = -1',
        'labels = ["ORG"]\nmin-f1 = 90\n[score]\nlabels = ["PER", "PLACE"]\nrename = ["LOC=PLACE"]\n[gate]',
        '\ufefflabels = ["PER", "PLACE"]\r\nrename = {LOC = "PLACE"}\r\n',
        'labels = ["PER", "PLACE"]\nrename.LOC = "PLACE"'.encode("utf-16"),
    ],
)
def test_config_equals_its_flags(cli, score_with, config):
    expected = cli("score", NEW, "--labels", "PER,PLACE", "--rename", "LOC=PLACE", "--format", "json").json
    assert score_with(config).json == expected
    assert get_label_counts(expected) == {"PER": [5, 1, 0], "PLACE": [6, 2, 1]}


def test_pyproject_is_read_only_if_named(cli, score_with):
    config = '[project]\nname = "x"\n[tool.conll-eval]\nrules = "strict"'
    assert score_with(config, name="pyproject.toml").json["settings"]["rules"] == "strict"
    assert cli("score", NEW, "--format", "json").json["settings"]["rules"] == "lenient"
    assert score_with('[project]\nname = "x"', name="pyproject.toml").has_error("pyproject.toml", "[tool.conll-eval]")


def test_flags_override_the_config(score_with):
    config = 'rules = "strict"\nlabels = ["PER"]\nsuffix = true\nformat = "csv"'
    settings = score_with(config, "--rules", "lenient", "--labels", "LOC", "--no-suffix").json["settings"]
    assert (settings["rules"], settings["labels"], settings["suffix"]) == ("lenient", ["LOC"], False)


@pytest.mark.parametrize(
    ("config", "flags", "status"),
    [
        ("token-check = false", [], 0),
        ("no-token-check = true", [], 0),
        ("no_token_check = false", [], 2),
        ("token-check = false", ["--token-check"], 2),
    ],
)
def test_negated_flag(cli, config, flags, status):
    run, gold = write_file("run.txt", "Ada B-PER\n"), write_file("gold.txt", "Eve B-PER\n")
    assert cli("score", run, "--gold", gold, "--config", write_file("a.toml", config), *flags).status == status


@pytest.mark.parametrize("value", ['["O", "B-A"]', '{0 = "O", 1 = "B-A"}'])
def test_id2label(cli, value):
    config = write_file("a.toml", f'id2label = {value}\nformat = "json"')
    result = cli("score", "-", "--config", config, stdin=format_columns("1 0 1", "1 0 0"))
    assert get_label_counts(result.json) == {"A": [1, 0, 1]}


def test_config_gives_required_options(cli):
    config = write_file("a.toml", '[convert]\nto = "IOBES"\n[gate]\nmin-recall = 90')
    assert "S-LOC" in cli("convert", NEW, "--config", config).out
    assert cli("gate", NEW, f"--config={config}").status == 1


@pytest.mark.parametrize(
    ("config", "fragment"),
    [
        ('lables = ["PER"]', '"labels"'),
        ("[score]\nmin-f1 = 90", "not an option of score"),
        ("[gate]\nmin-f2 = 90", "not an option of gate"),
        ('[scoer]\nrules = "strict"', '"scoer"'),
        ('config = "other.toml"', '"config"'),
        ('rules = "strcit"', "lenient, strict"),
        ('suffix = "false"', "true or false"),
        ("labels = true", '"labels"'),
        ('rename = ["A"]', "OLD=NEW"),
        ('rename = {a.b = "C"}', "quote a key"),
        ("token-check = true\nno-token-check = true", "another key"),
        ("rules = strict", "line 1"),
    ],
)
def test_invalid_config_is_rejected(score_with, config, fragment):
    assert score_with(config).has_error("eval.toml: ", fragment)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_defines_each_choice(cli, command):
    text = cli(command, "--help").out
    for action in build_parser(command).get_config_keys().values():
        assert [name for name in action.choices or () if f"\n  {name:<16}" not in text] == []
    assert f"example:\n  conll-eval {command} " in text


def test_definitions_cover_the_choices_that_the_library_validates():
    assert [set(DEFINITIONS[name]) for name in ("KIND", "SCHEME", "TASK", "TEXT_METRIC")] == [
        set(KINDS),
        set(SCHEMES),
        set(TASK_NAMES),
        {*METRICS, "rouge"},
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_example_is_valid(command):
    arguments = shlex.split(COMMANDS[command].example)
    assert build_parser(command).parse_with_defaults(arguments, {}).config is None


def test_pre_commit_hook_validates_each_file(cli):
    hook = dict(line.strip("- ").split(": ", 1) for line in (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines())
    program, *arguments = hook["entry"].split()
    files = [write_file("a.conll", "Ada S-PER\n"), write_file("b.conll", "Ada B-PER\nleft O\nBath I-LOC\n")]
    result = cli(*arguments, *files)
    assert (program, result.status, "b.conll:3: I-LOC is ill-formed in IOB2" in result.out) == ("conll-eval", 1, True)
    assert "a.conll, tags: IOBES, 1 entity, 0 ill-formed" in result.out


def test_help_of_conlleval_defines_the_rules(conlleval):
    text = conlleval("--help").out
    assert ("\n  strict  " in text, "example:\n  conlleval" in text) == (True, True)
