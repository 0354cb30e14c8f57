"""A drop-in replacement for seqeval. docs/seqeval.md lists the differences."""

from conll_eval.seqeval.metric import Metric, compute
from conll_eval.seqeval.metrics import (
    UndefinedMetricWarning,
    accuracy_score,
    classification_report,
    f1_score,
    get_entities,
    performance_measure,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from conll_eval.seqeval.scheme import BILOU, IOB1, IOB2, IOBES, IOE1, IOE2, Entities, auto_detect

__all__ = [
    "BILOU",
    "Entities",
    "IOB1",
    "IOB2",
    "IOBES",
    "IOE1",
    "IOE2",
    "Metric",
    "UndefinedMetricWarning",
    "accuracy_score",
    "auto_detect",
    "classification_report",
    "compute",
    "f1_score",
    "get_entities",
    "performance_measure",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
]
