"""How sure each word is, judged without context's help, so that context can suggest but never invent."""

from collections.abc import Sequence

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from taxiline.events import Word
from taxiline.phraseology.alphabet import DIGIT_WORDS, LETTER_WORDS, SIDE_WORDS, TEEN_WORDS, TENS_WORDS
from taxiline.speech.pieces import BLANK
from taxiline.speech.search import Search

TEMPERATURE = 2.5  # CTC is overconfident; this fits how often letters and numbers are right on real radio
EXPECTED_BONUS = 2 * TEMPERATURE  # nats in favour of a word that context expects
OVERRULE_MARGIN = 6.0  # a rival this much better replaces the word
CLIPPED_COST = 12.0
MISFIT_ALLOWED = 22.0
ORDER_MISFIT_ALLOWED = 7.0
RIVALS_RESCORED = 4

_NUMBERS = (*DIGIT_WORDS, *TEEN_WORDS, *TENS_WORDS.values())
_SYMBOLS = (*_NUMBERS, *LETTER_WORDS.values())
_ORDERS = ("cross", "hold", "short", "cleared", "line", "expect", "contact")
_RIVALS = {word: group for group in (_SYMBOLS, tuple(SIDE_WORDS.values()), _ORDERS) for word in group}


def agreement(words: Sequence[str], readings: Sequence[tuple[list[str], float]]) -> np.ndarray:
    """For each word, the share of the readings' probability that has it there, with nothing put in beside it."""
    shares = np.exp((np.array([score for _, score in readings]) - readings[0][1]) / TEMPERATURE)
    agreed = np.zeros(len(words))
    for (other, _), share in zip(readings, shares / shares.sum(), strict=True):
        same = np.ones(len(words))
        for edit in Levenshtein.editops(words, other):
            if edit.tag != "insert":
                same[edit.src_pos] = 0
            elif other[edit.dest_pos] in _RIVALS:
                same[max(0, edit.src_pos - 1) : edit.src_pos or 1] = 0
        agreed += share * same
    return agreed


def _first_steps(log_chances: np.ndarray, pieces: Sequence[int]) -> list[int]:
    """When each piece begins, on the likeliest path."""
    states = np.full(2 * len(pieces) + 1, BLANK)
    states[1::2] = pieces
    may_skip = np.where((states != BLANK) & (states != np.roll(states, 2)), 0, -np.inf)
    scores = np.full(len(states) + 2, -np.inf)
    scores[2] = 0
    moves = []
    for row in log_chances[:, states]:
        options = np.stack([scores[2:], scores[1:-1], scores[:-2] + may_skip])
        moves.append(options.argmax(0))
        scores[2:] = options.max(0) + row
    state, firsts = len(states) - 1 - int(scores[-2] > scores[-1]), [0] * len(pieces)
    for step in reversed(range(len(moves))):
        if state % 2:
            firsts[state // 2] = step
        state -= moves[step][state]
    return firsts


def _likelihoods(log_chances: np.ndarray, variants: Sequence[Sequence[int]]) -> np.ndarray:
    return -torch.nn.functional.ctc_loss(
        torch.from_numpy(log_chances)[:, None].expand(-1, len(variants), -1),
        torch.tensor([piece for variant in variants for piece in variant], dtype=torch.long),
        torch.full([len(variants)], len(log_chances)),
        torch.tensor([len(variant) for variant in variants]),
        BLANK,
        reduction="none",
    ).numpy()


def judge_words(
    search: Search, log_chances: np.ndarray, words: list[str], agreed: np.ndarray, expected: Sequence[bool]
) -> list[Word]:
    """Tries every like word, and silence, in the place of each letter, number, side and order."""
    of_word, tuning = search.pieces.of_word, search.tuning
    spelled = [of_word(word) for word in words]
    offsets = np.cumsum([0, *map(len, spelled)])
    pieces = tuple(piece for word in spelled for piece in word)
    steps = [*_first_steps(log_chances, pieces), len(log_chances)] if pieces else []
    judged = []
    for at, word in enumerate(words):
        if word not in _RIVALS and not expected[at]:
            judged.append(Word(word, round(float(agreed[at]), 3)))
            continue
        start, stop = offsets[max(0, at - 1)], offsets[min(len(words), at + 2)]
        before, after = pieces[start : offsets[at]], pieces[offsets[at + 1] : stop]
        rivals = [word, "", *(rival for rival in _RIVALS.get(word, ()) if rival != word)]
        window = log_chances[steps[start] if at > 1 else 0 : steps[stop]]
        scores = _likelihoods(window, [(*before, *search.pieces.encode(rival), *after) for rival in rivals]).astype(
            float
        )
        if expected[at] and word not in _NUMBERS:
            scores[1] -= CLIPPED_COST  # a name or letter that was swallowed does not make it someone else's call
        # Where some quite different word was said, the unconstrained path fits far better than ours.
        allowed = ORDER_MISFIT_ALLOWED if word == "cross" else MISFIT_ALLOWED if expected[at] else np.inf
        fit = 1 / (1 + np.exp(min(50, window.max(1).sum() - scores[0] - allowed)))
        kept = [0, *(np.argsort(-scores[1:])[:RIVALS_RESCORED] + 1)]
        for index in kept:
            history, rival = pieces[: offsets[at]], search.pieces.encode(rivals[index])
            for piece in (*rival, *(after or (BLANK,))):
                scores[index] -= tuning.language_weight * search.cost(history, piece)
                history += (piece,)
            scores[index] += tuning.piece_bonus * len(rival)
        scores[0] += EXPECTED_BONUS * expected[at]
        chances = np.exp((scores[kept] - scores[kept].max()) / TEMPERATURE)
        chances /= chances.sum()
        best = kept[int(chances.argmax())]
        if expected[at] and scores[best] - scores[0] > OVERRULE_MARGIN and rivals[best]:
            judged.append(Word(rivals[best], round(float(chances.max()) / 2, 3)))
        else:
            judged.append(Word(word, round(float(min(chances[0], fit, 1 if expected[at] else agreed[at])), 3)))
    return judged
