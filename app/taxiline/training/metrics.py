"""The measures that evaluations print, in percent."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein


class Scores(NamedTuple):
    macro_f1: float
    micro_f1: float
    accuracy: float  # of whole rows


def word_error_percent(said: Sequence[str], heard: Sequence[str]) -> float:
    errors = sum(Levenshtein.distance(a.split(), b.split()) for a, b in zip(said, heard, strict=True))
    return 100 * errors / max(1, sum(len(text.split()) for text in said))


def set_f1_percent(pairs: Iterable[tuple[Set[Hashable], Set[Hashable]]]) -> float:
    counts: Counter[str] = Counter()
    for wanted, got in pairs:
        counts.update(hits=len(wanted & got), both=len(wanted) + len(got))
    return 200 * counts["hits"] / max(1, counts["both"])


def label_scores(wanted: np.ndarray, got: np.ndarray) -> Scores:
    """Rows are calls or tokens, and columns are labels. The macro mean is over the labels that occur."""
    hits, both = (wanted & got).sum(0), wanted.sum(0) + got.sum(0)
    occurring = wanted.any(0)
    macro = (2 * hits[occurring] / both[occurring]).mean() if occurring.any() else 0
    return Scores(
        100 * float(macro), 200 * float(hits.sum() / max(1, both.sum())), 100 * float((wanted == got).all(1).mean())
    )
