"""Each model family in layers.txt, as a tiny random model, against bert-score. Nothing is downloaded."""

import json
import string

import pytest
from helpers import ROOT, write_file

from conll_eval import InputError
from conll_eval.text import bertscores
from conll_eval.text.bertscore import _load_encoder, resolve_layer

pytestmark = pytest.mark.models

REFERENCES = ["the night train leaves from platform four", "keep your ticket", "we eat at seven and then sleep"]
HYPOTHESES = ["a train departs at night", "please keep the ticket until the end", "we dine at seven"]

# A model of the table, with the type of its configuration.
FAMILIES = {
    "albert-base-v2": "albert",
    "allenai/led-base-16384": "led",
    "allenai/longformer-base-4096": "longformer",
    "amazon/bort": "bert",
    "bert-base-uncased": "bert",
    "distilbert-base-uncased": "distilbert",
    "facebook/bart-base": "bart",
    "facebook/blenderbot-400M-distill": "blenderbot",
    "facebook/blenderbot_small-90M": "blenderbot-small",
    "facebook/mbart-large-cc25": "mbart",
    "google/bigbird-roberta-base": "big_bird",
    "google/byt5-small": "t5",
    "google/electra-small-generator": "electra",
    "google/mt5-small": "mt5",
    "google/pegasus-large": "pegasus",
    "microsoft/deberta-base": "deberta",
    "microsoft/deberta-v3-small": "deberta-v2",
    "microsoft/mpnet-base": "mpnet",
    "microsoft/prophetnet-large-uncased": "prophetnet",
    "roberta-base": "roberta",
    "t5-small": "t5",
    "xlm-mlm-en-2048": "xlm",
    "xlm-roberta-base": "xlm-roberta",
    "xlnet-base-cased": "xlnet",
    "YituTech/conv-bert-base": "convbert",
}
UNSUPPORTED_MODELS = {
    "microsoft/xprophetnet-large-wiki100-cased",
    "zhiheng-huang/bert-base-uncased-embedding-relative-key",
    "zhiheng-huang/bert-base-uncased-embedding-relative-key-query",
    "zhiheng-huang/bert-large-uncased-whole-word-masking-embedding-relative-key-query",
}
WIDTH_KEYS = (
    "hidden_size d_model dim emb_dim embedding_size pooler_hidden_size intermediate_size hidden_dim d_ff d_inner "
    "n_embd encoder_ffn_dim decoder_ffn_dim"
)
HEAD_COUNT_KEYS = (
    "num_attention_heads n_heads n_head num_heads encoder_attention_heads decoder_attention_heads "
    "num_encoder_attention_heads num_decoder_attention_heads"
)
ENCODER_DEPTH_KEYS = "num_hidden_layers n_layers n_layer num_layers encoder_layers num_encoder_layers"
DECODER_DEPTH_KEYS = "decoder_layers num_decoder_layers"
INITIALIZER_KEYS = "initializer_range init_std embed_init_std"  # large, so that each layer changes the embeddings


@pytest.fixture(autouse=True)
def transformers():
    _load_encoder.cache_clear()
    yield pytest.importorskip("transformers")
    _load_encoder.cache_clear()


@pytest.fixture
def bert_score():
    return pytest.importorskip("bert_score")


@pytest.fixture
def save_model(transformers):
    """Saves a random model in a directory that has its name, where both scorers then find it."""
    import torch

    def save(name, model_type, depth, tokenizer=None, **overrides):
        tokenizer = tokenizer or build_letter_tokenizer(transformers)
        small_config = {
            "vocab_size": 400,
            "d_kv": 8,
            "d_head": 8,
            "attention_window": 8,
            "pad_token_id": 1,
            "pad_index": 1,
        }
        for names, value in (
            (WIDTH_KEYS, 32),
            (HEAD_COUNT_KEYS, 4),
            (ENCODER_DEPTH_KEYS, depth),
            (DECODER_DEPTH_KEYS, 1),
            (INITIALIZER_KEYS, 0.2),
        ):
            small_config |= dict.fromkeys(names.split(), value)
        default_config = vars(transformers.AutoConfig.for_model(model_type))
        config = transformers.AutoConfig.for_model(
            model_type, **{key: small_config[key] for key in small_config if key in default_config} | overrides
        )
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(name)
        tokenizer.save_pretrained(name)

    return save


def build_letter_tokenizer(transformers):
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    write_file("letters/vocab.txt", "\n".join(["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *letters]))
    return transformers.BertTokenizer.from_pretrained("letters", model_max_length=500)


def build_byte_tokenizer(tokenizer_class, **options):
    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *string.ascii_lowercase]
    write_file("bytes/vocab.json", json.dumps({token: id for id, token in enumerate(vocabulary)}))
    write_file("bytes/merges.txt", "#version: 0.2\n")
    return tokenizer_class.from_pretrained("bytes", model_max_length=500, **options)


def compute_expected_scores(bert_score, name, **options):
    """Each pair's precision, recall and F1, with no padding."""
    measures = bert_score.score(HYPOTHESES, REFERENCES, model_type=name, batch_size=1, **options)
    return [pytest.approx([value.item() for value in row], abs=2e-5) for row in zip(*measures, strict=True)]


def compute_actual_scores(name, **options):
    return list(map(list, bertscores(REFERENCES, HYPOTHESES, name, **options)))


def test_layer_table_matches_bert_score(bert_score):
    rows = [line.split() for line in (ROOT / "conll_eval/text/layers.txt").read_text().splitlines() if line[0] != "#"]
    actual = {name: resolve_layer(name) for row in rows for name in row[1:]}
    assert actual == {
        name: layer for name, layer in bert_score.utils.model2layers.items() if name not in UNSUPPORTED_MODELS
    }


@pytest.mark.parametrize("name", FAMILIES)
def test_tuned_layer_matches_bert_score(bert_score, save_model, name):
    depth = bert_score.utils.model2layers[name] + 2
    save_model(name, FAMILIES[name], depth)
    expected = compute_expected_scores(bert_score, name)
    assert compute_actual_scores(name) == expected
    assert (
        compute_actual_scores(name, layer=depth)
        == compute_expected_scores(bert_score, name, num_layers=depth)
        != compute_actual_scores(name)
    )


def test_tuned_layer_of_squeezebert_matches_bert_score(bert_score, save_model):
    """bert-score cannot truncate this model, but it can score all of its layers."""
    name = "squeezebert/squeezebert-uncased"
    layer = bert_score.utils.model2layers[name]
    save_model(name, "squeezebert", layer + 2)
    for reference, hypothesis, actual in zip(REFERENCES, HYPOTHESES, compute_actual_scores(name), strict=True):
        measures = bert_score.score([hypothesis], [reference], model_type=name, all_layers=True, batch_size=1)
        assert actual == pytest.approx([by_layer[layer].item() for by_layer in measures], abs=2e-5)


@pytest.mark.parametrize("model_type", ["albert", "bart", "bert", "gpt2", "prophetnet", "t5", "xlm"])
def test_only_existing_layers_are_accepted(save_model, model_type):
    save_model("tiny", model_type, 3)
    for layer in (-1, 4):
        with pytest.raises(InputError, match="Choose from 0 to 3"):
            compute_actual_scores("tiny", layer=layer)
    assert len({str(compute_actual_scores("tiny", layer=layer)) for layer in range(4)}) == 4


@pytest.mark.parametrize("positions", ["relative_key", "relative_key_query"])
def test_relative_position_embeddings_are_rejected(save_model, positions):
    save_model("tiny", "bert", 3, position_embedding_type=positions)
    with pytest.raises(InputError, match="has relative position embeddings"):
        compute_actual_scores("tiny", layer=2)


def test_model_that_cannot_be_truncated_is_rejected(save_model, monkeypatch):
    save_model("tiny", "bert", 2)
    monkeypatch.setattr("conll_eval.text.encoder._find_module_lists", lambda model: [])
    with pytest.raises(InputError, match="cannot be truncated at layer 1"):
        compute_actual_scores("tiny", layer=1)


def test_unknown_model_type_is_rejected(cli):
    write_file("tiny/config.json", '{"model_type": "unheard-of"}')
    path = write_file("a.txt", "some text\n")
    result = cli("text", path, "--reference", path, "--metric", "bertscore", "--model", "tiny", "--layer", 1)
    assert result.has_error("cannot be loaded", "unheard-of")


@pytest.mark.parametrize(
    ("model_type", "tokenizer", "has_space"),
    [
        ("roberta", "RobertaTokenizer", True),
        ("bert", "RobertaTokenizer", True),
        ("bart", "BartTokenizer", False),
        ("led", "LEDTokenizer", False),
        ("longformer", "LongformerTokenizer", False),
    ],
)
def test_prefix_space_matches_published_bert_score(
    bert_score, save_model, transformers, model_type, tokenizer, has_space
):
    save_model("tiny", model_type, 2, build_byte_tokenizer(getattr(transformers, tokenizer)))
    (ids,), _ = _load_encoder("tiny", 1).tokenize_texts(["a"])
    assert ids == ([0, 5, 6, 2] if has_space else [0, 6, 2])
    # transformers ignores bert-score's add_prefix_space argument, so set it in the reference tokenizer's config.
    save_model(
        "reference", model_type, 2, build_byte_tokenizer(getattr(transformers, tokenizer), add_prefix_space=has_space)
    )
    assert compute_actual_scores("tiny", layer=1) == compute_expected_scores(bert_score, "reference", num_layers=1)


@pytest.mark.parametrize(
    ("model_type", "max_length"), [("bert", 42), ("bart", 42), ("roberta", 40), ("longformer", 40), ("mpnet", 40)]
)
def test_long_text_is_truncated_to_max_positions(save_model, model_type, max_length):
    save_model("tiny", model_type, 2, max_position_embeddings=42)
    with pytest.warns(UserWarning, match=f"to the {max_length} tokens"):
        (score,) = bertscores(["a b " * 50], ["a b " * 60], "tiny", 1)
    assert score.f1 == pytest.approx(1)


def test_bigbird_score_is_independent_of_previous_text(bert_score, save_model):
    save_model("tiny", "big_bird", 3, block_size=2, num_random_blocks=1)
    reference, hypothesis = "abcdefg hijklmn " * 3, "hijkl abcde mnfg " * 3  # equal lengths, so neither is padded
    _, _, expected = bert_score.score([hypothesis], [reference], model_type="tiny", num_layers=2)
    for _ in range(2):
        assert bertscores([reference], [hypothesis], "tiny", 2)[0].f1 == pytest.approx(expected.item(), abs=2e-5)
        bertscores(["a"], ["b"], "tiny", 2)
