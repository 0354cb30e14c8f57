"""Metrics for the `Trainer` of Hugging Face transformers."""

from collections.abc import Callable, Iterator
from typing import Any, Unpack

from conll_eval.core.tag_parser import Id2Label
from conll_eval.options import LabelOptions
from conll_eval.scores import Scores
from conll_eval.scoring import Scorer

__all__ = ["compute_metrics"]


def compute_metrics(id2label: Id2Label, **options: Unpack[LabelOptions]) -> Callable[..., dict[str, float]]:
    """Create the callback for `Trainer(compute_metrics=...)`. It also works under `batch_eval_metrics`.

    Args:
        id2label: The tag of each id, as in the model's config.
        **options: rules, scheme, match, labels, rename, outside, ignore, suffix and zero_division, as in `score`.

    Returns:
        A function that returns precision, recall, f1, accuracy (of tokens), macro_f1, and f1_LABEL for each label.

    Raises:
        InputError: Immediately, if an option is invalid, or `id2label` is label2id or has only names such as LABEL_0.
    """
    Scorer(id2label=id2label, **options)  # validates the options now, instead of after the first epoch
    pending_scorers: list[Scorer] = []  # retains the scorer between the batches of one evaluation

    def compute_evaluation_metrics(evaluation: Any, compute_result: bool = True) -> dict[str, float]:
        is_eval_prediction = hasattr(evaluation, "label_ids")
        output, ids = (evaluation.predictions, evaluation.label_ids) if is_eval_prediction else evaluation
        scorer = pending_scorers.pop() if pending_scorers else Scorer(id2label=id2label, **options)
        for batch_ids, batch_output in _iterate_batches(ids, output):
            scorer.add(batch_ids, _extract_predictions(batch_output, batch_ids))
        if not compute_result:
            pending_scorers.append(scorer)
            return {}
        return _build_metrics(scorer.scores())

    return compute_evaluation_metrics


def _iterate_batches(ids: Any, output: Any) -> Iterator[tuple[Any, Any]]:
    """Yield pairs of label ids and model output. Under `eval_do_concat_batches=False`, both are lists of batches."""
    if isinstance(ids, list) and ids and getattr(ids[0], "ndim", 0) == 2:
        yield from zip(ids, output, strict=True)
    else:
        yield ids, output


def _extract_predictions(output: Any, ids: Any) -> Any:
    """Return a batch's logits or ids. In a tuple or list, they may precede the hidden states."""
    if not isinstance(output, (tuple, list)) or not output:
        return output
    first = output[0]
    dimension_count = getattr(first, "ndim", 0)
    has_ids = dimension_count == 2 and "int" in str(first.dtype)  # a 2-D float array is one sentence's logits
    is_complete_batch = (dimension_count == 3 or has_ids) and len(first) == len(ids)
    return first if is_complete_batch or (isinstance(output, tuple) and dimension_count > 1) else output


def _build_metrics(scores: Scores) -> dict[str, float]:
    return {
        "precision": scores.precision,
        "recall": scores.recall,
        "f1": scores.f1,
        "accuracy": scores.token_accuracy or 0.0,
        "macro_f1": scores.macro.f1,
        **{f"f1_{label}": counts.f1 for label, counts in scores.labels.items()},
    }
