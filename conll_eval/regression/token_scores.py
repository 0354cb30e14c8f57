"""Scores by token, for a gate whose baseline is from `PerInstanceEvaluation`."""

from collections.abc import Collection

from conll_eval.compat.per_instance import TAG_SETTINGS, PerInstanceEvaluation, build_token_scores
from conll_eval.core.counts import Confusion
from conll_eval.core.settings import get_comparable_settings
from conll_eval.core.tags import is_plain_tag
from conll_eval.errors import InputError
from conll_eval.options import DatasetOptions, parse_options
from conll_eval.pipeline.dataset import Dataset, read_dataset
from conll_eval.pipeline.inputs import InputPair, are_files
from conll_eval.scores import Scores
lazy from conll_eval.analysis.shards import list_files, read_class_shards

_NOTES = ("counted each token's tag, including O, as the baseline does",)


def compute_token_scores(inputs: InputPair, options: DatasetOptions, tags: Collection[str]) -> Scores:
    """Return the scores of each token's tag. `tags`, those of the baseline, are entity tags or any other classes."""
    parser, reading_options = parse_options(options)
    defaults = get_comparable_settings(TAG_SETTINGS.to_dict()) | {"match": "exact"}
    for name, value in parser.settings.to_dict().items():
        if defaults.get(name, value) != value and name not in ("rules", "scheme"):
            message = f"the baseline counts each token's tag as it is written, so the option {name} does not apply"
            raise InputError(message, "Omit that option")
    if all(map(is_plain_tag, tags)):
        return read_dataset(inputs, {**options, "rules": "lenient"}, _count_entity_tags)
    if not are_files(inputs.predicted):
        return PerInstanceEvaluation("tags").add(inputs.gold, inputs.predicted).scores()
    classes = read_class_shards(list_files(inputs.predicted), list_files(inputs.gold), parser.settings, reading_options)
    return build_token_scores(Confusion(zip(classes.gold, classes.predicted, strict=True)), 0, _NOTES)


def _count_entity_tags(dataset: Dataset) -> Scores:
    if not dataset.has_only_tags or any(source.first.has_layers for source in dataset.inputs):
        message = "the baseline counts each token's tag, which requires one column of tags on each side"
        raise InputError(message, "Use a baseline of entity counts, such as the JSON of conll-eval score")
    confusion = Confusion()
    for example in dataset.read_examples():
        predicted = example.predicted.get_tag_texts()
        confusion.update(zip(example.gold.get_tag_texts(), predicted, strict=True))
    return build_token_scores(confusion, dataset.counts.sentence_count, (*dataset.get_notes(), *_NOTES))
