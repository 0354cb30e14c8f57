"""Seeded corpora for the benchmark and the tests. Nothing here uses conll_eval."""

import itertools
import random
import string

NER = ("PER", "LOC", "ORG", "MISC")
CHUNKS = ("NP",) * 12 + ("VP", "PP") * 5 + ("ADVP", "SBAR", "ADJP", "PRT", "CONJP", "INTJ", "LST")


def generate_spans(rng, length, labels, density):
    """Return entities as (label, start, end). `density` is the probability that one starts at a free position."""
    spans, start = [], 0
    while start < length:
        if rng.random() < density:
            end = min(length, start + rng.choice((1, 1, 1, 1, 1, 2, 2, 2, 3, rng.randint(3, 6))))
            spans.append((rng.choice(labels), start, end))
            start = end
        else:
            start += 1
    return spans


def perturb_spans(rng, spans, length, labels, error):
    """Return predictions in which each span has probability `error` of a deletion, insertion or modification."""
    result = []
    for index, (label, start, end) in enumerate(spans):
        limit = spans[index + 1][1] if index + 1 < len(spans) else length
        kind = rng.choice(("miss", "label", "label", "short", "split", "long", "extra")) if rng.random() < error else ""
        if kind == "label":
            result.append((rng.choice(labels), start, end))
        elif kind in ("short", "split") and end - start > 1:
            result += [(label, start, start + 1)] * (kind == "split") + [(label, start + 1, end)]
        elif kind != "miss":
            result.append((label, start, min(end + 1, limit) if kind == "long" else end))
        if kind == "extra" and end < limit:
            result.append((rng.choice(labels), limit - 1, limit))
    return result


def encode_tags(spans, length, iobes=False):
    """Return the tags of one sentence, in IOB2 or IOBES."""
    tags = ["O"] * length
    for label, start, end in spans:
        prefixes = "B" + "I" * (end - start - 1)
        if iobes:
            prefixes = "S" if end - start == 1 else prefixes[:-1] + "E"
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]  # new strings, not interned ones
    return tags


def generate_sentences(seed, token_count, labels=NER, density=0.12, error=0.15, iobes=False, model=0):
    """Yield pairs of gold and predicted tags. `model` seeds the predictions, and does not change the gold."""
    gold_rng, prediction_rng = random.Random(seed), random.Random(f"{seed} {model}")
    while token_count > 0:
        length = min(token_count, gold_rng.randint(3, 32))
        spans = generate_spans(gold_rng, length, labels, density)
        yield (
            encode_tags(spans, length, iobes),
            encode_tags(perturb_spans(prediction_rng, spans, length, labels, error), length, iobes),
        )
        token_count -= length


def generate_words(seed):
    """Yield random lower-case words indefinitely."""
    rng = random.Random(seed)
    while True:
        yield "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9)))


def format_columns(pairs, seed=0, row="{word} {gold} {predicted}\n", end="\n"):
    """Return the text of a file with one `row` per token, and `end` after each sentence."""
    words = generate_words(seed)
    return "".join(
        "".join(row.format(word=next(words), gold=g, predicted=p) for g, p in zip(*pair, strict=True)) + end
        for pair in pairs
    )


def generate_translations(seed, segment_count, error=0.3):
    """Return references and hypotheses with Zipf-distributed words, capitals, numbers and punctuation."""
    rng = random.Random(seed)
    vocabulary = list(itertools.islice(generate_words(seed), 20_000))
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def draw_words(count):
        templates = ["{}"] * 30 + ["{},", "{},", "({})", "{}'s", "{}-like", "3.5", "1,200", '"{}"']
        return [rng.choice(templates).format(word) for word in rng.choices(vocabulary, cum_weights=weights, k=count)]

    references = [draw_words(rng.randint(5, 40)) for _ in range(segment_count)]
    hypotheses = [
        [new for word in reference for new in (draw_words(rng.randint(0, 2)) if rng.random() < error else [word])]
        for reference in references
    ]
    return [[" ".join(segment).capitalize() + "." for segment in side] for side in (references, hypotheses)]
