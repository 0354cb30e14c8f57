"""BLEU, ROUGE and BERTScore. The reference comes first, and every score is from 0 to 1."""

from conll_eval.text.bertscore import bertscores, corpus_bertscore
from conll_eval.text.bleu import corpus_bleu, sentence_bleu
from conll_eval.text.evaluator import NLPEvaluator
from conll_eval.text.rouge import corpus_rouge, rouge

__all__ = ["NLPEvaluator", "bertscores", "corpus_bertscore", "corpus_bleu", "corpus_rouge", "rouge", "sentence_bleu"]
