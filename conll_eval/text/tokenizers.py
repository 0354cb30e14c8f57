"""Tokenizers for BLEU and ROUGE: the built-in ones and sacrebleu's."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from unicodedata import category, normalize

lazy from nltk.stem.porter import PorterStemmer
lazy from sacrebleu.metrics import BLEU
lazy from sacrebleu.utils import SACREBLEU_DIR

from conll_eval.errors import InputError, MissingExtraError, check_choice, require_extra

type Tokens = list[str]
type Tokenizer = Callable[[str], Tokens]

# Scripts without word delimiters: Thai, Lao, Tibetan, Burmese, Khmer, Han with its punctuation, kana, Bopomofo, Yi and
# the full-width forms.
UNSPACED_RANGES = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3001-\u312f\u31a0-\u31ff\u3400-\u9fff\ua000-\ua4cf"
    "\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af"
)
_UNICODE_TOKEN_PATTERN = rf"[{UNSPACED_RANGES}]|[^\s{UNSPACED_RANGES}]+"
_VARIATION_SELECTOR_PATTERN = "[\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # marks that only select a glyph, as after emoji
# Replaces each ASCII byte that is not alphanumeric with a space.
_ASCII_SEPARATOR_TABLE = bytes(byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256))
# Excludes ASCII, and the Latin and Cyrillic letters, which neither NFC nor `_WordTranslationTable` changes.
_UNCOMMON_CHARACTER = "[^\0-\x7f\xc0-\xd6\xd8-\xf6\xf8-\u02af\u0400-\u0481]"
_UNCOMMON_TEXT_PATTERN = re.compile(f"{_UNCOMMON_CHARACTER}(?: ?{_UNCOMMON_CHARACTER})*+")
_MAX_UNSTEMMED_LENGTH = 3  # characters, as in rouge-score
_STEM_CACHE_SIZE = 200_000
_MECAB_REQUIREMENTS = frozendict({"ja-mecab": "sacrebleu[ja]", "ko-mecab": "sacrebleu[ko]"})


@cache
def get_tokenizer(name: str, lowercase: bool, stem: bool = False) -> Tokenizer:
    """Return the tokenizer `name`, with optional lowercasing before it and stemming after it."""
    tokenizer = _BUILTIN_TOKENIZERS.get(name) or _wrap_sacrebleu_tokenizer(name)
    if stem:
        tokenizer = _add_stemming(tokenizer)
    return (lambda text: tokenizer(text.lower())) if lowercase else tokenizer


def _add_stemming(tokenizer: Tokenizer) -> Tokenizer:
    """Return `tokenizer` followed by NLTK's Porter stemmer, applied as in rouge-score."""
    with require_extra("text"):
        stemmer = PorterStemmer()

    @lru_cache(_STEM_CACHE_SIZE)
    def stem_token(token: str) -> str:
        return str(stemmer.stem(token, to_lowercase=False)) if len(token) > _MAX_UNSTEMMED_LENGTH else token

    return lambda text: list(map(stem_token, tokenizer(text)))


class _WordTranslationTable(dict[int, str]):
    """A lazily populated `str.translate` table whose output is space-separated words."""

    def __missing__(self, code_point: int) -> str:
        character = chr(code_point)
        if category(character)[0] not in "LMN":
            self[code_point] = " "
        elif re.match(_VARIATION_SELECTOR_PATTERN, character):
            self[code_point] = ""
        elif re.match(f"[{UNSPACED_RANGES}]", character):
            self[code_point] = f" {character} "
        else:
            self[code_point] = character
        return self[code_point]


_WORD_TRANSLATION_TABLE = _WordTranslationTable()


def _tokenize_words(text: str) -> Tokens:
    """Return the sequences of letters, marks and digits. In an unspaced script, each character is a token."""
    if not text.isascii() and _UNCOMMON_TEXT_PATTERN.search(text):
        text = _UNCOMMON_TEXT_PATTERN.sub(_translate_match, normalize("NFC", text))
    return text.encode().translate(_ASCII_SEPARATOR_TABLE).decode().split()


def _translate_match(match: re.Match[str]) -> str:
    return match[0].translate(_WORD_TRANSLATION_TABLE)


def _tokenize_ascii(text: str) -> Tokens:
    """Return the sequences of ASCII letters and digits."""
    return text.encode("ascii", "replace").translate(_ASCII_SEPARATOR_TABLE).decode().split()


def tokenize_unicode(text: str) -> Tokens:
    """Split `text` at whitespace. In an unspaced script, each character is a token."""
    return text.split() if text.isascii() else re.findall(_UNICODE_TOKEN_PATTERN, normalize("NFC", text))


def _tokenize_characters(text: str) -> Tokens:
    """Return the non-whitespace characters."""
    return list("".join(text.split()))


_BUILTIN_TOKENIZERS: frozendict[str, Tokenizer] = frozendict(
    words=_tokenize_words, ascii=_tokenize_ascii, unicode=tokenize_unicode, none=str.split, char=_tokenize_characters
)


def _wrap_sacrebleu_tokenizer(name: str) -> Tokenizer:
    try:
        names = list(BLEU.TOKENIZERS)
    except ModuleNotFoundError:  # use the names of sacrebleu 2.6, so that a valid `name` reports the missing extra
        names = ["13a", "intl", "zh", "ja-mecab", "ko-mecab", "spm", "flores101", "flores200", "spBLEU-1K"]
    check_choice("tokenizer", name, dict.fromkeys([*_BUILTIN_TOKENIZERS, *names]))
    tokenize = load_sacrebleu_tokenizer(name)
    return lambda text: tokenize(text.rstrip()).split()


@cache
def load_sacrebleu_tokenizer(name: str) -> Callable[[str], str]:
    """Return sacrebleu's tokenizer `name`. Raise `MissingExtraError` if it needs a package that is not installed."""
    with require_extra("text"):
        metric_class = BLEU
    try:
        tokenize: Callable[[str], str] = metric_class(tokenize=name).tokenizer
    except ImportError as error:
        raise _build_requirement_error(name, "sentencepiece") from error
    except (RuntimeError, OSError, SystemExit) as error:  # sacrebleu exits if a download's certificate is invalid
        if name in _MECAB_REQUIREMENTS:
            raise _build_requirement_error(name, _MECAB_REQUIREMENTS[name]) from error
        raise InputError(
            f"sacrebleu cannot download or read the model of the tokenizer {name}",
            f"Check the network connection, and remove any corrupt copy from {SACREBLEU_DIR}",
            details=str(error).splitlines()[:1],
        ) from error
    return tokenize


def _build_requirement_error(name: str, requirement: str) -> MissingExtraError:
    return MissingExtraError(f'The tokenizer {name} requires {requirement}.\nRun: pip install "{requirement}"')
