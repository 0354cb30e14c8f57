"""`NLPEvaluator`: the text metrics of one reference and one hypothesis, as methods."""

from collections.abc import Iterable

from conll_eval.text.bertscore import DEFAULT_MODEL, corpus_bertscore
from conll_eval.text.bleu import sentence_bleu
from conll_eval.text.rouge import DEFAULT_ROUGE_METRICS, rouge


class NLPEvaluator:
    """Scores one hypothesis against one reference.

    By default text is lowercased and normalized to NFC, and unspaced scripts are split into characters. BLEU splits
    other text at whitespace. ROUGE keeps the sequences of letters, marks and digits, and drops punctuation.
    """

    @staticmethod
    def bleu_score(
        reference: str, hypothesis: str, n: int = 4, *, tokenize: str | None = None, lowercase: bool = True
    ) -> float:
        """Compute sentence BLEU.

        Args:
            reference: The expected text.
            hypothesis: The text to score.
            n: The maximum n-gram order.
            tokenize: "unicode" (the default), or any of sacrebleu's, such as "13a", "zh" or "char".
            lowercase: Whether to ignore letter case.

        Returns:
            The score, from 0 to 1.

        Raises:
            InputError: If an argument is not text, or `n` or the tokenizer is invalid.
        """
        return sentence_bleu(reference, hypothesis, n, tokenize, lowercase)

    @staticmethod
    def rouge_scores(
        reference: str,
        hypothesis: str,
        *,
        tokenize: str | None = None,
        lowercase: bool = True,
        stem: bool = False,
        metrics: Iterable[str] = DEFAULT_ROUGE_METRICS,
    ) -> dict[str, float]:
        """Compute ROUGE.

        Args:
            reference: The expected text.
            hypothesis: The text to score.
            tokenize: "words" (the default), "ascii" (rouge-score's own), "unicode", or any of sacrebleu's.
            lowercase: Whether to ignore letter case.
            stem: Whether to use rouge-score's Porter stemmer. It needs the `text` extra.
            metrics: Any of "rouge_1", "rouge_2", "rouge_l" and "rouge_lsum". Defaults to the first three.

        Returns:
            The F1 of each metric.

        Raises:
            InputError: If an argument is not text, or the tokenizer or a metric is unknown.
        """
        scores = rouge(reference, hypothesis, tokenize, lowercase, stem=stem, metrics=metrics)
        return {name: score.f1 for name, score in scores.items()}

    @staticmethod
    def bertscore(
        reference: str, hypothesis: str, model_name: str = DEFAULT_MODEL, *, layer: int | None = None
    ) -> float:
        """Compute BERTScore. It needs the `bertscore` extra.

        Args:
            reference: The expected text.
            hypothesis: The text to score.
            model_name: A model on Hugging Face, or a directory.
            layer: The layer whose embeddings are compared. Defaults to bert-score's tuned layer for the model.

        Returns:
            The F1.

        Raises:
            InputError: If the model cannot be loaded, or has no tuned layer.
            ImportError: If the extra is not installed.
        """
        return corpus_bertscore([reference], [hypothesis], model_name, layer)
