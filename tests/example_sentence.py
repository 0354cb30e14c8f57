"""One sentence with two entities, in each annotation format."""

from helpers import get_micro_counts

from conll_eval import score_spans

GOLD = "Ada B-PER\nByron I-PER\nleft O\nNew B-LOC\nYork I-LOC\n. O\n\n"
TEXT = "Ada Byron left New York."
TOKENS = ["Ada", "Byron", "left", "New", "York", "."]
TAGS = ["B-PER", "I-PER", "O", "B-LOC", "I-LOC", "O"]
CORRECT_MARKUP = "<PER>Ada Byron</PER> left <LOC>New York</LOC>."
SPANS = [{"start": 0, "end": 9, "label": "PER"}, {"start": 15, "end": 23, "label": "LOC"}]


def score_response(response, correct_response=CORRECT_MARKUP, **options):
    """Return the counts and the kinds of irregularity of `response`.

    It is scored with two copies of `correct_response`, whose 4 entities are subtracted, because an input in which most
    responses are unparsed is rejected.
    """
    scores = score_spans([TAGS] * 3, [response, correct_response, correct_response], tokens=[TOKENS] * 3, **options)
    correct, incorrect, missed = get_micro_counts(scores)
    return [correct - 4, incorrect, missed], [kind for kind, count in scores.irregular.items() if count]


CORRECT_MENTIONS = '{"PER": ["Ada Byron"], "LOC": ["New York"]}'
