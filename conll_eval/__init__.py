"""Exact, fast scoring of named-entity recognition.

Each name is imported on first use, so that the commands start quickly.
"""

from conll_eval.version import VERSION
lazy from conll_eval.analysis.agreement import Agreement, AnnotatorPair, agree
lazy from conll_eval.analysis.compare import compare
lazy from conll_eval.analysis.comparison import Comparison, PairResult, RunScore, SystemScore
lazy from conll_eval.analysis.convert import convert
lazy from conll_eval.analysis.curves import Curve, OperatingPoint, ReliabilityBin
lazy from conll_eval.analysis.explain import Explanation, explain
lazy from conll_eval.analysis.mistake_finder import Mention, Mistake
lazy from conll_eval.analysis.mistakes import Mistakes, mistakes
lazy from conll_eval.analysis.rule_differences import Difference
lazy from conll_eval.analysis.thresholds import Thresholds, thresholds
lazy from conll_eval.analysis.validate import ColumnReport, IllFormedSequence, Validation, validate
lazy from conll_eval.compat.java import CoNLLEvaluation
lazy from conll_eval.compat.per_instance import PerInstanceEvaluation
lazy from conll_eval.compat.protocols import Evaluation, Model, SequenceLabelerEvaluation
lazy from conll_eval.core.counts import Average, Confusion, Counts, LabelCounts
lazy from conll_eval.core.settings import Match as Match
lazy from conll_eval.core.settings import Rules as Rules
lazy from conll_eval.core.settings import Scheme as Scheme
lazy from conll_eval.core.settings import Settings
lazy from conll_eval.core.spans import Span, decode, encode
lazy from conll_eval.errors import InputError
lazy from conll_eval.regression.conditions import Condition
lazy from conll_eval.regression.gate import Gate, gate
lazy from conll_eval.regression.harness import assert_golden, check
lazy from conll_eval.regression.shrinking import Counterexample
lazy from conll_eval.regression.verdicts import Verdict, Verdicts
lazy from conll_eval.reports.result import Result
lazy from conll_eval.scores import Scores
lazy from conll_eval.scoring import Scorer, score, score_file, score_spans
lazy from conll_eval.tracking.dashboard import dashboard
lazy from conll_eval.tracking.history import track
lazy from conll_eval.tracking.runs import Run

__all__ = [
    "Agreement",
    "AnnotatorPair",
    "Average",
    "CoNLLEvaluation",
    "ColumnReport",
    "Comparison",
    "Condition",
    "Confusion",
    "Counterexample",
    "Counts",
    "Curve",
    "Difference",
    "Evaluation",
    "Explanation",
    "Gate",
    "IllFormedSequence",
    "InputError",
    "LabelCounts",
    "Mention",
    "Mistake",
    "Mistakes",
    "Model",
    "OperatingPoint",
    "PairResult",
    "PerInstanceEvaluation",
    "ReliabilityBin",
    "Result",
    "Run",
    "RunScore",
    "Scorer",
    "Scores",
    "SequenceLabelerEvaluation",
    "Settings",
    "Span",
    "SystemScore",
    "Thresholds",
    "Validation",
    "Verdict",
    "Verdicts",
    "agree",
    "assert_golden",
    "check",
    "compare",
    "convert",
    "dashboard",
    "decode",
    "encode",
    "explain",
    "gate",
    "mistakes",
    "score",
    "score_file",
    "score_spans",
    "thresholds",
    "track",
    "validate",
]
__version__ = VERSION
