"""Contextual token embeddings from one layer of a transformers model.

As in bert-score, the higher layers are removed from the loaded model, so a final normalization still applies. A
forward pass then verifies the layer count.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from conll_eval.errors import InputError, MissingExtraError, quote_value, require_extra

with require_extra("bertscore"):
    import torch
    import transformers

_CPU_BATCH_TOKEN_COUNT = 1024
_GPU_BATCH_TOKEN_COUNT = 16_384
_PADDING_SENSITIVE_MODEL_TYPES = ("convbert", "big_bird")  # padding would make embeddings depend on the batch


class EncodedText(NamedTuple):
    """The token embeddings of one text."""

    embeddings: Any  # a tensor with one unit vector per token
    word_indices: list[int]  # excludes special tokens


class Encoder:
    """A model whose output is `layer`. For an encoder-decoder model, only the encoder is used."""

    def __init__(self, model_name: str, layer: int) -> None:
        with _suppress_logging():
            model, self._tokenizer = _load_pretrained(model_name)
            if hasattr(model, "encoder") and hasattr(model, "decoder"):
                model = model.encoder
            model = model.float().eval()
            _check_relative_positions(model, model_name)
            _truncate_model(model, layer, model_name)
        self._device = _select_device()
        self._model = model.to(self._device)
        self._prefix = " " if _needs_prefix_space(model, self._tokenizer) else ""
        self._special_ids = {self._tokenizer.cls_token_id, self._tokenizer.sep_token_id}
        self._allows_padding = model.config.model_type not in _PADDING_SENSITIVE_MODEL_TYPES
        self.max_length = _get_max_length(model, self._tokenizer)

    def tokenize_texts(self, texts: Sequence[str]) -> tuple[list[list[int]], int]:
        """Return the token ids of each text, and the number of texts truncated to `max_length`."""
        texts = [self._prefix + text for text in texts]
        ids = self._tokenizer(texts, verbose=False)["input_ids"]
        truncated_indices = [index for index, text_ids in enumerate(ids) if len(text_ids) > self.max_length]
        for index in truncated_indices:
            ids[index] = self._tokenizer(texts[index], truncation=True, max_length=self.max_length)["input_ids"]
        return ids, len(truncated_indices)

    def encode_texts(self, ids: list[list[int]]) -> Iterator[tuple[int, EncodedText]]:
        """Yield the index and the embeddings of each text, longest first."""
        if hasattr(self._model, "set_attention_type"):  # BigBird keeps full attention after a short text
            self._model.set_attention_type(self._model.config.attention_type)
        for indices in self._batch_by_length(ids):
            batch = [ids[index] for index in indices]
            for index, text_ids, embeddings in zip(indices, batch, self._run_model(batch), strict=True):
                word_indices = [position for position, id in enumerate(text_ids) if id not in self._special_ids]
                yield index, EncodedText(embeddings[: len(text_ids)], word_indices)

    def _batch_by_length(self, ids: list[list[int]]) -> Iterator[list[int]]:
        """Yield batches of indices of texts with similar lengths, to minimize padding."""
        max_token_count = _CPU_BATCH_TOKEN_COUNT if self._device == "cpu" else _GPU_BATCH_TOKEN_COUNT
        batch: list[int] = []
        for index in sorted(range(len(ids)), key=lambda index: -len(ids[index])):
            if batch:
                width = len(ids[batch[0]])
                is_full = (len(batch) + 1) * width > max_token_count
                if is_full or (len(ids[index]) != width and not self._allows_padding):
                    yield batch
                    batch = []
            batch.append(index)
        yield batch

    def _run_model(self, batch: list[list[int]]) -> Any:
        width = max(map(len, batch))
        padding_id = self._tokenizer.pad_token_id or 0
        padded = [text_ids + [padding_id] * (width - len(text_ids)) for text_ids in batch]
        mask = [[1] * len(text_ids) + [0] * (width - len(text_ids)) for text_ids in batch]
        with torch.inference_mode(), _suppress_logging():
            inputs = torch.tensor(padded, device=self._device)
            output = self._model(inputs, attention_mask=torch.tensor(mask, device=self._device))
            return torch.nn.functional.normalize(output[0], dim=-1)


@contextmanager
def _suppress_logging() -> Iterator[None]:
    """Suppress the warnings of transformers about unused weights and padding."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def _load_pretrained(model_name: str) -> tuple[Any, Any]:
    """Return the model and its tokenizer."""
    try:
        config = transformers.AutoConfig.from_pretrained(model_name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(model_name)
        return transformers.AutoModel.from_pretrained(model_name, config=config), tokenizer
    except ImportError as error:  # the message of transformers names the package that the tokenizer needs
        message = f"The model {quote_value(model_name)} requires another package.\n{str(error).strip()}"
        raise MissingExtraError(message) from error
    except (OSError, ValueError) as error:
        reason, _, _ = str(error).strip().partition("\n")
        hint = "Check the model name" if isinstance(error, OSError) else "Check its files and its model_type"
        raise InputError(f"the model {quote_value(model_name)} cannot be loaded: {reason.rstrip('.')}", hint) from None


def _check_relative_positions(model: Any, model_name: str) -> None:
    """Reject a model whose relative position embeddings transformers has silently discarded."""
    is_relative = getattr(model.config, "position_embedding_type", None) in ("relative_key", "relative_key_query")
    if is_relative and not any(hasattr(module, "distance_embedding") for module in model.modules()):
        raise InputError(
            f"the model {quote_value(model_name)} has relative position embeddings, which transformers does not load",
            "Choose another model",
        )


def _truncate_model(model: Any, layer: int, model_name: str) -> None:
    """Remove the layers above `layer`. Layer 0 is the embedding layer."""
    layer_count = _count_executed_layers(model)
    if not 0 <= layer <= layer_count:
        raise InputError(f"{model_name} has no layer {layer}", f"Choose from 0 to {layer_count}")
    if layer == layer_count:
        return
    for module_list in _find_module_lists(model):
        if len(module_list) == layer_count:
            del module_list[layer:]
    if hasattr(model, "n_layers"):  # XLM indexes four parallel lists with range(n_layers)
        model.n_layers = layer
    if hasattr(getattr(model, "encoder", None), "albert_layer_groups"):  # ALBERT repeats one shared layer
        model.encoder.config.num_hidden_layers = layer
    try:
        is_truncated = _count_executed_layers(model) == layer
    except AttributeError, IndexError, UnboundLocalError:  # the forward pass depends on a removed layer
        is_truncated = False
    if not is_truncated:
        raise InputError(f"{model_name} cannot be truncated at layer {layer}", "Choose another layer or model")


def _count_executed_layers(model: Any) -> int:
    """Return the number of layers that a forward pass executes."""
    ids = torch.zeros((1, 8), dtype=torch.long)
    with torch.inference_mode():
        output = model(ids, attention_mask=torch.ones_like(ids), output_hidden_states=True, return_dict=True)
    return max(0, len(output.hidden_states or ()) - 1)  # the first hidden state is the embedding layer's


def _find_module_lists(module: Any) -> Iterator[Any]:
    """Yield the outermost `ModuleList` instances in `module`."""
    for child in module.children():
        if isinstance(child, torch.nn.ModuleList):
            yield child
        else:
            yield from _find_module_lists(child)


def _needs_prefix_space(model: Any, tokenizer: Any) -> bool:
    """Return True if bert-score's published scores for `model` use a space before the first word."""
    model_type = model.config.model_type
    if model_type in ("bart", "led", "longformer"):  # RoBERTa's tokenizer class, but scored without the space
        return False
    return model_type in ("roberta", "gpt2") or type(tokenizer).__name__.startswith(("Roberta", "GPT2"))


def _get_max_length(model: Any, tokenizer: Any) -> int:
    """Return the maximum token count that both `tokenizer` and `model` accept."""
    limit: int = tokenizer.model_max_length
    positions: int = getattr(model, "max_source_positions", None) or getattr(model.config, "max_position_embeddings", 0)
    if positions <= 0:
        return limit
    embedding = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    padding_index = getattr(embedding, "padding_idx", None)  # RoBERTa-style position ids start at padding_idx + 1
    return min(limit, positions if padding_index is None else positions - int(padding_index) - 1)


def _select_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
