"""The loops of `CoNLLEvaluation`: calling the model on each datum, and comparing with the Java class's counts."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final

from conll_eval.core.decoding import SpanDecoder, is_plain_iob2
from conll_eval.core.documents import Example
from conll_eval.core.matching import MatchCounter, MatchCounts

_VALIDATED_DATUM_COUNT: Final = 500


def predict_tags(
    transform: Callable[[Any], Any], data: Iterable[Any], output_name: str, validator: Any
) -> Iterator[tuple[list[Any], list[Any]]]:
    """Yield each datum's gold tags and the model's. The caller must read each pair before it requests the next.

    The first data are validated one by one, the gold before the model is called, so that a wrong setup costs none
    of its time. The rest are validated as they are counted.
    """
    for index, datum in enumerate(data):
        gold = datum.get(output_name) if type(datum) is dict else None
        if type(gold) is not list:
            gold = validator.get_gold(datum, index)
        if index < _VALIDATED_DATUM_COUNT:
            validator.validate_gold(gold, index)
        gold_copy = list(gold)  # most models write into their datum
        model_input = dict(datum)
        model_input[output_name] = gold_copy
        predicted = transform(model_input)
        if type(predicted) is not list:
            predicted = validator.get_prediction(datum, predicted, gold, gold_copy, index)
        if index < _VALIDATED_DATUM_COUNT:
            validator.validate_prediction(predicted, index)
        yield gold, predicted
    validator.raise_deferred_error()


def count_java_drift(examples: Iterator[Example]) -> MatchCounts:
    """Return the counts of `examples` under the java rules, minus those under the lenient rules that decoded them."""
    decoder, java, lenient = SpanDecoder("java"), MatchCounter("exact"), MatchCounter("exact")
    for example in examples:
        gold, predicted = example.gold, example.predicted
        if not is_plain_iob2(gold.entities) or (predicted is not gold and not is_plain_iob2(predicted.entities)):
            java.add(decoder.decode(gold.tags or []), decoder.decode(predicted.tags or []))
            lenient.add(gold.entities, predicted.entities)
    drift = java.get_counts()
    drift.subtract(lenient.get_counts())
    return drift
