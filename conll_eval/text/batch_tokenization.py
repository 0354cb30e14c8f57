"""sacrebleu's tokenizer 13a, applied to each distinct word of many texts only once."""

from collections.abc import Iterator
from typing import Final

from conll_eval.text.tokenizers import Tokens, load_sacrebleu_tokenizer

_BATCH_SIZE: Final = 100  # texts


def tokenize_batch_13a(texts: list[str]) -> Iterator[Tokens]:
    """Yield the 13a tokens of each text.

    No 13a rule changes an alphanumeric word. None crosses whitespace, except the one that joins a word hyphenated
    across a line break.
    """
    tokenize = load_sacrebleu_tokenizer("13a")
    tokens_by_word: dict[str, Tokens] = {}
    for start in range(0, len(texts), _BATCH_SIZE):
        batch = texts[start : start + _BATCH_SIZE]
        split_texts = [text.split() for text in batch]
        if new_words := _find_new_words(split_texts, tokens_by_word):
            tokenized_words = tokenize("\t\0\t".join(new_words)).split("\0")  # no 13a rule changes this separator
            tokens_by_word.update(zip(new_words, map(str.split, tokenized_words), strict=True))
        for index, text in enumerate(batch):
            if "\n" in text or "\0" in text:
                yield tokenize(text.rstrip()).split()
            else:
                yield _expand_words(split_texts[index], tokens_by_word)


def _find_new_words(split_texts: list[Tokens], tokens_by_word: dict[str, Tokens]) -> set[str]:
    return {
        word
        for words in split_texts
        for word in words
        if not word.isalnum() and word not in tokens_by_word and "\0" not in word
    }


def _expand_words(words: Tokens, tokens_by_word: dict[str, Tokens]) -> Tokens:
    tokens = []
    for word in words:
        if word.isalnum():
            tokens.append(word)
        else:
            tokens += tokens_by_word[word]
    return tokens
