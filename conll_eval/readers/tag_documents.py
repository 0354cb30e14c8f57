"""From the tags in each mapped column of a sentence to its documents. Tables and records share this."""

from functools import partial
from typing import Any, final

from conll_eval.core.documents import TOKENS, ColumnCopy, Document
from conll_eval.core.tags import Tag


@final
class TagDocumentBuilder:
    """Adds the layers and the copies that a `ColumnMapping` has to the documents of one file."""

    def __init__(self, mapping: Any) -> None:
        self._copies = [ColumnCopy(partial(mapping.build_copy_error, column)) for column in mapping.copies]

    def set_tags(self, document: Document, layers: list[list[Tag]], copies: list[list[Tag]]) -> None:
        """Give `document` one list of tags for each layer, and the tags of the mapping's `copies`, if any."""
        document.unit = TOKENS
        document.tags = layers[0]
        if len(layers) > 1:
            document.layers = [document.copy() for _ in layers]
            for layer, tags in zip(document.layers, layers, strict=True):
                layer.tags = tags
        if copies:
            document.copies = list(zip(self._copies, copies, strict=True))
