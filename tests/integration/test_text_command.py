"""`conll-eval text`, and the text task of `compare` and `track`."""

import corpora
import pytest
import sacrebleu
from helpers import write_file

from conll_eval import compare, dashboard, track
from conll_eval.text import (
    corpus_bleu,
    corpus_rouge,
)


@pytest.fixture
def translation_files():
    references, hypotheses = corpora.generate_translations(1, 40)
    return (
        references,
        hypotheses,
        write_file("ref.txt", "\n".join(references)),
        write_file("hyp.txt", "\n".join(hypotheses)),
    )


def test_text_command_scores_files_and_stdin(cli, translation_files):
    references, hypotheses, reference, _ = translation_files
    result = cli(
        "text", "-", "--reference", reference, "--format", "json", stdin="\ufeff" + "\r\n".join(hypotheses) + "\n\n"
    )
    assert 100 * result.json["bleu"] == pytest.approx(sacrebleu.corpus_bleu(hypotheses, [references]).score)
    assert result.json.items() >= corpus_rouge(references, hypotheses).items()
    assert "tokenize=13a" in cli("text", "hyp.txt", "--reference", reference, "--metric", "bleu").out
    assert (
        cli("text", "hyp.txt", "--reference", reference, "--reference", "hyp.txt", "--format", "json").json["bleu"] == 1
    )
    assert cli("text", "-", "--reference", reference, stdin="a\n").has_error("<stdin>:2", "ref.txt has 40")
    assert cli("text", "-", "--reference", reference, stdin=b"caf\xe9\n").has_error("<stdin>:1", "--encoding")


@pytest.mark.parametrize("metric", ["bleu", "rouge_l", "rouge_lsum"])
def test_compare_track_and_dashboard_support_text(cli, translation_files, metric):
    references, hypotheses, reference, hypothesis = translation_files
    rouge_l = corpus_rouge(references, hypotheses)["rouge_l"]  # and ROUGE-Lsum, as each text is one line
    expected = corpus_bleu(references, hypotheses) if metric == "bleu" else rouge_l
    arguments = ["--task", "text", "--metric", metric, "--resamples", 499, "--format", "json"]
    result = cli("compare", hypothesis, reference, "--gold", reference, *arguments).json
    assert result["systems"][0]["interval"][0] < expected < result["systems"][0]["interval"][1]
    assert (result["pairs"][0]["difference"], result["pairs"][0]["p"]) == (pytest.approx(expected - 1), 1 / 500)
    assert compare(hypotheses, hypotheses, gold=references, task="text", metric=metric, resamples=99).pairs[0].p == 1
    for path in (hypothesis, reference):
        track(path, reference, name=path.stem, history="runs", task="text", metric=metric)
    dashboard("runs", page := write_file("page.html", ""))
    assert "Significantly better" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", '"a b"\n"c d"\n'), ("a.txt", '{"text": "a b"}\n{"text": "c d"}\n'), ("a.txt", '[\n "a b"\n]\n')],
)
@pytest.mark.parametrize("command", ["text", "track --task text --name v --history runs"])
def test_json_is_not_scored_as_lines_of_text(cli, command, name, content):
    path = write_file(name, content)
    assert cli(*command.split(), path, "--reference", path).has_error("JSON")


def test_leading_bracket_is_not_detected_as_json(cli):
    path = write_file("a.txt", '["Yes", she said.] Then she left .\n[Applause] Thank you all .\n')
    assert cli("text", path, "--reference", path, "--format", "json").json["rouge_1"] == 1
