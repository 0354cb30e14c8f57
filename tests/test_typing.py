"""mypy accepts the right calls of a user's program, and rejects each wrong one."""

import re
import typing

from helpers import ROOT, write_file
from mypy import api

import conll_eval

PROGRAM = """
from typing import assert_type

import conll_eval as ce
from conll_eval import huggingface, seqeval
from conll_eval.classification import ClassificationEvaluator

tags = [["B-PER", "O"]]
rules: ce.Rules = "strict"
assert_type(ce.score(tags, tags, rules=rules, scheme="IOB2", match="overlap", by="length"), ce.Scores)
assert_type(ce.score_file("a", input_format="names", gold_offsets="utf16,inclusive").macro, ce.Average)
assert_type(ce.compare("a", "b", task="text", metric="rouge_l", stem=True).pairs[0], ce.PairResult)
assert_type(ce.track("a", name="v1", history="runs", unit="document", labels=["PER"]), ce.Run)
assert_type(ce.gate("a", baseline=ce.CoNLLEvaluation("tags"), min_recall=90).render("junit"), str)
assert_type(ce.PerInstanceEvaluation("tags").add(tags, tags).scores(), ce.Scores)
assert_type(ce.check(cases="ner-*")[0], ce.Verdict)
assert_type(next(iter(ce.mistakes("a", kind=["missed"]))), ce.Mistake)
assert_type(seqeval.f1_score(tags, tags, mode="strict", scheme=seqeval.IOB2, zero_division=0), float)
assert_type(seqeval.recall_score(tags, tags, average=None)[0], float)
assert_type(seqeval.precision_recall_fscore_support(tags, tags, average="macro")[2], float)
assert_type(seqeval.classification_report(tags, tags, digits=4), str)
assert_type(seqeval.classification_report(tags, tags, output_dict=True)["PER"]["recall"], float)

ce.score(tags, tags, rules="strcit")  # error
ce.score(tags, tags, scheme="IOB3")  # error
ce.score(tags, tags, match="fuzzy")  # error
ce.score(tags, tags, by="size")  # error
ce.score(tags, tags, label="PER")  # error
ce.score(tags, tags).render("yaml")  # error
ce.score(tags, tags).render("junit")  # error
ce.score_file("a", input_format="xml")  # error
ce.score_spans(tags, tags, offsets="bytes")  # error
ce.score_spans(tags, tags, predicted_offsets="utf32")  # error
ce.mistakes("a", kind="wrong")  # error
ce.decode(["O"], rules="Strict")  # error
ce.encode([], 1, "IOB3")  # error
ce.convert("a", "IOB3")  # error
ce.gate("a", min_f1="90")  # error
ce.gate("a", baseline=0.9)  # error
ce.compare("a", "b", rule="strict")  # error
ce.compare("a", "b", metric="weighted")  # error
ce.compare("a", "b", unit="token")  # error
ce.track("a", name="v1", history="runs", lables=["PER"])  # error
ce.track("a", name="v1", history="runs", task="pos")  # error
ce.dashboard("runs", "a.html", task="pos")  # error
ce.CoNLLEvaluation("tags", rules="Java")  # error
ce.CoNLLEvaluation("tags").merge(ce.PerInstanceEvaluation("tags"))  # error
huggingface.compute_metrics(["O"], rule="strict")  # error
ClassificationEvaluator.precision_recall_f1([1], [1], average="mean")  # error
seqeval.f1_score(tags, tags).upper()  # error
seqeval.f1_score(tags, tags, average="mean")  # error
seqeval.f1_score(tags, tags, mode="Strict")  # error
seqeval.f1_score(tags, tags, zero_divison=0)  # error
seqeval.classification_report(tags, tags)["PER"]  # error
seqeval.Metric().compute(schema="IOB2")  # error
"""


def test_mypy_rejects_exactly_the_wrong_calls(monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    # Libraries that the package imports lazily do not affect its signatures, and take long to analyze.
    config = "[mypy]\nstrict = True\nfollow_imports = silent\nno_site_packages = True\nignore_missing_imports = True\n"
    report, _, _ = api.run([str(write_file("program.py", PROGRAM)), "--config-file", str(write_file("a.ini", config))])
    expected = {number for number, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("# error")}
    assert set(map(int, re.findall(r"(?m)^program.py:(\d+): error", report))) == expected, report


def test_each_returned_type_is_exported():
    functions = [
        value for name in conll_eval.__all__ if callable(value := getattr(conll_eval, name)) and name.islower()
    ]
    types = {typing.get_type_hints(function)["return"] for function in functions}
    assert {type.__name__ for type in types if type.__module__.startswith("conll_eval")} <= set(conll_eval.__all__)
