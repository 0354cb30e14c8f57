"""The cases in reference_data/ and the public corpora, through the command line."""

import json

import pytest
from helpers import DATA, get_label_counts

READING_CASES = json.loads((DATA / "reading" / "expected.json").read_text())
OUTPUT_CASES = json.loads((DATA / "outputs" / "expected.json").read_text())
OTHER_CASES = [
    pytest.param(DATA / group / case["folder"], case, id=f"{group}-{case['folder']}")
    for group in ("false-passes", "spans", "tools", "layouts")
    for case in json.loads((DATA / group / "expected.json").read_text())
]


def assert_case(cli, case, directory):
    """Assert that the command gives the expected result or, if `case` has "error", an error with those fragments."""
    format_option = [] if "stdout" in case else ["--format", "json"]
    result = cli(*case["args"], *format_option)
    has_result = case.keys() & {"micro", "bleu", "stdout"}
    if result.status == 2 or not has_result:
        assert "error" in case, result.err
        assert result.has_error(*case["error"]), result
    elif "stdout" in case:
        assert result.out == (directory / case["stdout"]).read_text()
    elif "bleu" in case:
        assert result.json["bleu"] == pytest.approx(case["bleu"])
    else:
        scores = result.json
        micro = [scores["micro"][key] for key in ("correct", "incorrect", "missed")]
        assert micro == pytest.approx(case["micro"], abs=case.get("within", 0))
        assert "sentences" not in case or scores["sentences"] == case["sentences"]
        assert "labels" not in case or list(scores["labels"]) == case["labels"]
        if "recall_of" in case:
            label, recall = case["recall_of"]
            assert scores["per_class"][label]["recall"] == pytest.approx(recall)


@pytest.mark.parametrize("has_tiny_buffers", [False, True])
@pytest.mark.parametrize("case", READING_CASES, ids=lambda case: case["folder"])
def test_ambiguous_layouts(cli, monkeypatch, request, case, has_tiny_buffers):
    if has_tiny_buffers:
        request.getfixturevalue("tiny_buffers")
    directory = DATA / "reading" / case["folder"]
    monkeypatch.chdir(directory)
    assert_case(cli, case, directory)


@pytest.mark.parametrize("case", OUTPUT_CASES, ids=lambda case: case["folder"])
def test_model_and_tool_outputs(cli, monkeypatch, case):
    directory = DATA / "outputs" / case["folder"]
    monkeypatch.chdir(directory)
    assert_case(cli, case, directory)


@pytest.mark.parametrize(("directory", "case"), OTHER_CASES)
def test_spans_responses_and_layouts(cli, monkeypatch, directory, case):
    if any(argument.endswith(".spacy") for argument in case["args"]):
        pytest.importorskip("spacy")
    monkeypatch.chdir(directory)
    assert_case(cli, case, directory)


SCORED_OUTPUT_CASES = [case for case in OUTPUT_CASES if "micro" in case]


@pytest.mark.parametrize("case", SCORED_OUTPUT_CASES, ids=lambda case: case["folder"])
def test_model_and_tool_outputs_in_every_report(cli, monkeypatch, tmp_path, case):
    monkeypatch.chdir(DATA / "outputs" / case["folder"])
    _, run, *options = case["args"]
    correct, incorrect, missed = case["micro"]
    f1 = 2 * correct / (2 * correct + incorrect + missed)

    def run_report(command, *arguments):
        return cli(command, run, *arguments, *options, "--format", "json").json

    mistakes = run_report("mistakes")["mistakes"]
    assert [sum(entry[side] is not None for entry in mistakes) for side in ("predicted", "gold")] == [incorrect, missed]
    assert all(entry[side]["text"] for entry in mistakes for side in ("predicted", "gold") if entry[side])
    assert run_report("gate", "--min-f1", "99")["micro"]["now"]["f1"] == pytest.approx(f1)
    assert run_report("track", "--name", "a", "--history", tmp_path)["scores"]["micro"]["f1"] == pytest.approx(f1)
    assert cli("dashboard", tmp_path, "--output", tmp_path / "page.html").status == 0
    assert cli("explain", run, *options).status == 0
    if case["folder"] != "prodigy":  # has too few accepted documents for `compare`
        assert [entry["score"] for entry in run_report("compare", run, "--resamples", "9")["systems"]] == [f1, f1]


@pytest.mark.parametrize("index", range(17))
def test_public_files_in_other_formats(cli, real_data, monkeypatch, index):
    monkeypatch.chdir(real_data)
    assert_case(cli, json.loads((real_data / "formats.json").read_text())[index], real_data)


INPUT_CASES = json.loads((DATA / "inputs" / "expected.json").read_text())


@pytest.mark.parametrize("has_tiny_buffers", [False, True])
@pytest.mark.parametrize("case", INPUT_CASES, ids=lambda case: case["folder"])
def test_equivalent_inputs(cli, monkeypatch, request, case, has_tiny_buffers):
    if has_tiny_buffers:
        request.getfixturevalue("tiny_buffers")
    monkeypatch.chdir(DATA / "inputs" / case["folder"])
    result = cli("score", *case["args"], "--format", "json")
    if "counts" in case:
        assert (get_label_counts(result.json), result.json["tokens"], result.json["sentences"]) == (
            case["counts"],
            39,
            5,
        )
    else:
        assert result.has_error(*case["error_names"])


@pytest.mark.parametrize("index", range(14))
def test_public_corpora(cli, real_data, monkeypatch, index):
    monkeypatch.chdir(real_data)
    case = json.loads((real_data / "expected.json").read_text())[index]
    micro = cli("score", *case["args"], "--format", "json").json["micro"]
    assert [micro["correct"], micro["incorrect"], micro["missed"]] == case["micro"]
    assert "published_f1" not in case or round(100 * micro["f1"], 2) == case["published_f1"]
