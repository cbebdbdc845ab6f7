"""An interpolated n-gram over pieces, kept as sorted arrays so that it loads at once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from taxiline.speech.pieces import BLANK, Pieces

ORDER = 7
DOUBT = 0.15
_MIXER = 0x9E3779B1  # a history's key is a polynomial in this, modulo 2**63
_MASK = 2**63 - 1


def _tables(
    calls: Sequence[Sequence[int]], size: int, order: int, doubt: float, least_count: int = 1
) -> dict[str, np.ndarray]:
    """Witten-Bell smoothing, plus `doubt`: the share that even a well-known history leaves to shorter ones.

    Generated text repeats its templates without end, so counts alone would call real speech impossible.
    """
    edge = [BLANK] * (order - 1)
    stream = np.fromiter(chain.from_iterable([*edge, *call, BLANK] for call in calls), np.int64)
    at = np.flatnonzero((stream != BLANK) | (np.roll(stream, 1) != BLANK))
    histories = np.ones(len(at), np.int64)
    rows = []
    for length in range(order):
        if length:
            histories = (histories * _MIXER + stream[at - length] + 1) & _MASK
        keys, history_of, totals = np.unique(histories, return_inverse=True, return_counts=True)
        pairs, counts = np.unique(history_of * size + stream[at], return_counts=True)
        owner = pairs // size
        kinds = np.bincount(owner)
        shares = (1 - doubt) * counts / (totals + kinds)[owner]
        kept = counts >= (least_count if length > 1 else 1)
        rows.append((keys[owner[kept]], pairs[kept] % size, shares[kept]))
    all_keys, followers, shares = map(np.concatenate, zip(*rows, strict=True))
    by_key = np.argsort(all_keys, kind="stable")
    keys, starts = np.unique(all_keys[by_key], return_index=True)
    return {
        "keys": keys,
        "starts": np.append(starts, len(by_key)).astype(np.int32),
        "followers": followers[by_key].astype(np.int16),
        "shares": shares[by_key].astype(np.float16),
        "shape": np.array([size, order]),
    }


class Ngram:
    def __init__(self, tables: dict[str, np.ndarray]) -> None:
        self.tables = tables
        self.size, self.order = map(int, tables["shape"])
        self.after = lru_cache(maxsize=8_000)(self._after)

    def _after(self, history: tuple[int, ...]) -> np.ndarray:
        """The probability of each piece after `history`, which is at most `order - 1` long."""
        shorter = self.after(history[1:]) if history else np.full(self.size, 1 / self.size, np.float32)
        key = 1
        for piece in reversed(history):
            key = (key * _MIXER + piece + 1) & _MASK
        keys, starts = self.tables["keys"], self.tables["starts"]
        row = keys.searchsorted(key)
        if row == len(keys) or keys[row] != key:
            return shorter
        shares = self.tables["shares"][starts[row] : starts[row + 1]].astype(np.float32)
        chances = shorter * (1 - shares.sum())
        chances[self.tables["followers"][starts[row] : starts[row + 1]]] += shares
        return chances


def count_ngram(pieces: Pieces, texts: Sequence[str], least_count: int = 1) -> Ngram:
    return Ngram(_tables([pieces.encode(text) for text in texts], len(pieces), ORDER, DOUBT, least_count))
