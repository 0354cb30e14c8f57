"""The seqeval metric of Hugging Face's `evaluate`, as a function and as an object that accumulates batches."""

from collections.abc import Iterable
from typing import Any, Unpack

from conll_eval.core.tags import GOLD, PREDICTED
from conll_eval.errors import CallError
from conll_eval.readers.sentence_lists import check_lengths, convert_to_list, materialize, zip_sides
from conll_eval.seqeval.counting import IgnoredTags, Mode, SchemeChoice, Sentences, SeqevalOptions, ZeroDivision
from conll_eval.seqeval.metrics import accuracy_score, classification_report


class Metric:
    """Replaces `evaluate.load("seqeval")`: it collects sentences until `compute` scores them."""

    def __init__(self) -> None:
        self._references: list[list[str]] = []
        self._predictions: list[list[str]] = []

    def add(
        self,
        *,
        prediction: Iterable[str] | None = None,
        reference: Iterable[str] | None = None,
        predictions: Iterable[str] | None = None,
        references: Iterable[str] | None = None,
    ) -> None:
        """Add one sentence. As in `evaluate`, each keyword has a singular and a plural form.

        Args:
            prediction, predictions: Its predicted tags.
            reference, references: Its gold tags.

        Raises:
            InputError: If a side is missing, or the sides differ in length.
        """
        self.add_batch(
            predictions=[tags for tags in (prediction, predictions) if tags is not None],
            references=[tags for tags in (reference, references) if tags is not None],
        )

    def add_batch(self, *, predictions: Sentences, references: Sentences) -> None:
        """Add a copy of each sentence. If the call fails, none is added.

        Args:
            predictions: The predicted tags of each sentence.
            references: The gold tags of each sentence.

        Raises:
            InputError: If the sides differ in length.
        """
        pairs = []
        for index, (gold, predicted) in enumerate(zip_sides(references, predictions)):
            pairs.append((list(convert_to_list(gold, GOLD, index)), list(convert_to_list(predicted, PREDICTED, index))))
            check_lengths(*pairs[-1], index)
        self._references += [gold for gold, _ in pairs]
        self._predictions += [predicted for _, predicted in pairs]

    def compute(
        self,
        *,
        predictions: Sentences | None = None,
        references: Sentences | None = None,
        **options: Unpack[SeqevalOptions],
    ) -> dict[str, Any]:
        """Score the sentences that were added, and discard them, so that the next epoch starts empty.

        Args:
            predictions: The predicted tags of a last batch.
            references: The gold tags of that batch.
            **options: suffix, scheme, mode, sample_weight, zero_division and ignore, as in the function `compute`.

        Returns:
            The result of that function.

        Raises:
            InputError: If there is no sentence, or a tag or an argument is invalid.
        """
        if predictions is not None and references is not None:
            self.add_batch(predictions=predictions, references=references)
        elif predictions is not None or references is not None:
            raise CallError("compute takes both predictions and references, or neither")
        sides = self._predictions, self._references
        self._predictions, self._references = [], []
        return compute(predictions=sides[0], references=sides[1], **options)


def compute(
    *,
    predictions: Sentences,
    references: Sentences,
    suffix: bool = False,
    scheme: SchemeChoice = None,
    mode: Mode = None,
    sample_weight: Iterable[float] | None = None,
    zero_division: ZeroDivision = "warn",
    ignore: IgnoredTags = None,
) -> dict[str, Any]:
    """Compute the result of Hugging Face's `evaluate.load("seqeval").compute`, without a download.

    Args:
        predictions: The predicted tags of each sentence.
        references: The gold tags of each sentence.
        suffix: Whether tags end in their prefix.
        scheme: The scheme that strict mode validates against, such as "IOB2".
        mode: "strict" drops predictions that are ill-formed.
        sample_weight: A weight for each sentence.
        zero_division: The value of 0/0: 0, 1, or "warn" for 0 with a warning.
        ignore: Gold tags whose tokens are skipped, such as "[SEP]".

    Returns:
        `precision`, `recall`, `f1` and `number` under each label; the micro scores as `overall_precision`,
        `overall_recall` and `overall_f1`; and the token-level `overall_accuracy`.

    Raises:
        InputError: If the sides differ in length, or a tag or an argument is invalid.
    """
    sides = materialize(references), materialize(predictions)
    options: SeqevalOptions = {
        "mode": mode,
        "scheme": scheme,
        "sample_weight": sample_weight,
        "suffix": suffix,
        "zero_division": zero_division,
        "ignore": ignore,
    }
    report = classification_report(*sides, output_dict=True, **options)
    micro_scores = report.pop("micro avg")
    del report["macro avg"], report["weighted avg"]
    label_scores: dict[str, Any] = {
        label: {"precision": row["precision"], "recall": row["recall"], "f1": row["f1-score"], "number": row["support"]}
        for label, row in report.items()
    }
    return label_scores | {
        "overall_precision": micro_scores["precision"],
        "overall_recall": micro_scores["recall"],
        "overall_f1": micro_scores["f1-score"],
        "overall_accuracy": accuracy_score(*sides, ignore=ignore),
    }
