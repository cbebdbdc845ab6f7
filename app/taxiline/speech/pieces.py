"""The recogniser's alphabet: word pieces."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

BLANK = 0  # CTC's blank; to the n-gram it is the edge of a call
WORD_START = "▁"


class Pieces:
    """Byte-pair pieces in the order of their merges."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self.index = {name: number for number, name in enumerate(names)}
        self._of_word: dict[str, tuple[int, ...]] = {}

    def __len__(self) -> int:
        return len(self.names)

    def merges(self, word: str) -> list[list[str]]:
        """Each stage of joining the word's letters into pieces."""
        stages = [[letter for letter in WORD_START + word if letter in self.index]]
        while known := [(self.index[a + b], i) for i, (a, b) in enumerate(pairwise(stages[-1])) if a + b in self.index]:
            rank, at = min(known)
            stages.append([*stages[-1][:at], self.names[rank], *stages[-1][at + 2 :]])
        return stages

    def of_word(self, word: str) -> tuple[int, ...]:
        if word not in self._of_word:
            self._of_word[word] = tuple(self.index[name] for name in self.merges(word)[-1])
        return self._of_word[word]

    def encode(self, text: str) -> list[int]:
        return [piece for word in text.split() for piece in self.of_word(word)]

    def decode(self, pieces: Iterable[int]) -> str:
        return " ".join("".join(self.names[piece] for piece in pieces).replace(WORD_START, " ").split())
