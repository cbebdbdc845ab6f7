"""The recogniser of Kreis's thesis, after Hannun et al. 2019: time-depth separable blocks and an attention decoder.

It is for labs that train on their own corpus; no weights are shipped.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from torch.nn import functional

from taxiline.events import Context, Samples, Word
from taxiline.files import write_whole
from taxiline.speech.mel import log_mel
from taxiline.speech.ngram import Ngram
from taxiline.speech.pieces import BLANK, WORD_START, Pieces
from taxiline.speech.recogniser import Hypothesis
from taxiline.weights import read_weights, stamp

FILE, FORMAT, VERSION = "tds.safetensors", "taxiline-tds", 1
MEL_BANDS = 80
KERNEL = 25
DROPOUT = 0.2
# The blocks and channels of each group, and the width of the encoder's output.
SIZES: dict[str, tuple[list[tuple[int, int]], int]] = {
    "thesis": ([(2, 12), (3, 16), (6, 20)], 1024),
    "small": ([(1, 2), (1, 3), (2, 4)], 384),
}
SOFT_WINDOW_STEPS = 4.0
LANGUAGE_WEIGHT = 0.3
PIECE_BONUS = 0.8


class _Block(nn.Module):
    """A convolution over time that mixes channels, then two layers that mix everything at each step."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        width = channels * MEL_BANDS
        self.over_time = nn.Conv2d(channels, channels, (KERNEL, 1), padding="same")
        self.over_depth = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(width, width)
        )
        self.norms = nn.ModuleList(nn.GroupNorm(1, channels) for _ in range(2))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norms[0](x + self.dropout(self.over_time(x).relu()))
        mixed = self.over_depth(x.transpose(1, 2).flatten(2)).unflatten(2, (-1, MEL_BANDS)).transpose(1, 2)
        return self.norms[1](x + self.dropout(mixed))


class TdsNetwork(nn.Module):
    def __init__(self, size: str, piece_count: int) -> None:
        super().__init__()
        groups, width = SIZES[size]
        self.size, self.encoder, before = size, nn.Sequential(), 1
        for blocks, channels in groups:
            halve = nn.Conv2d(before, channels, (KERNEL, 1), (2, 1), (KERNEL // 2, 0))
            self.encoder.extend(
                [halve, nn.ReLU(), nn.GroupNorm(1, channels), *(_Block(channels) for _ in range(blocks))]
            )
            before = channels
        self.keys_and_values = nn.Linear(before * MEL_BANDS, width)
        self.embed = nn.Embedding(piece_count, width // 2)
        self.query = nn.GRU(width // 2, width // 2, batch_first=True)
        self.output = nn.Linear(width, piece_count)

    def encode(self, mel: Tensor) -> Tensor:
        return self.keys_and_values(self.encoder(mel[:, None]).transpose(1, 2).flatten(2))

    def decode(
        self, encoded: Tensor, before: Tensor, state: Tensor | None = None, bias: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The logits of the piece after each of `before`. The query never sees the audio, so training is parallel."""
        keys, values = encoded.chunk(2, -1)
        queries, state = self.query(self.embed(before), state)
        summaries = functional.scaled_dot_product_attention(queries, keys, values, bias)
        return self.output(torch.cat([summaries, queries], -1)), state


def soft_window(steps: int, lengths: Tensor, longest: int) -> Tensor:
    """Early in training, holds attention near the diagonal so that it finds the alignment."""
    centres = torch.arange(longest) * (steps / lengths[:, None])
    return -((torch.arange(steps) - centres[..., None]) ** 2) / (2 * SOFT_WINDOW_STEPS**2)


class TdsRecogniser:
    def __init__(self, network: TdsNetwork, pieces: Pieces, ngram: Ngram, beam_size: int = 8) -> None:
        """A beam of one decodes greedily, without the n-gram."""
        self.network, self.pieces, self.ngram, self.beam_size = network.eval(), pieces, ngram, beam_size

    def save(self, folder: Path) -> None:
        arrays = {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
        arrays |= {f"ngram.{name}": table for name, table in self.ngram.tables.items()}
        write_whole(
            folder / FILE,
            save(arrays, stamp(FORMAT, VERSION, size=self.network.size, pieces=json.dumps(self.pieces.names))),
        )

    @classmethod
    def load(cls, folder: Path) -> "TdsRecogniser":
        arrays, notes = read_weights(folder / FILE, FORMAT, VERSION)
        ngram = Ngram({name[6:]: arrays.pop(name) for name in list(arrays) if name.startswith("ngram.")})
        network = TdsNetwork(notes["size"], ngram.size)
        network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        return cls(network, Pieces(json.loads(notes["pieces"])), ngram)

    @torch.inference_mode()
    def _search(self, samples: Samples) -> list[tuple[float, list[int], list[float]]]:
        """Each finished reading's score, pieces and their chances, best first."""
        encoded = self.network.encode(torch.from_numpy(log_mel(samples, MEL_BANDS))[None])
        edge = [BLANK] * (self.ngram.order - 1)
        beam: list[tuple[float, list[int], list[float]]] = [(0.0, [], [])]
        finished, state = beam[:0], None
        while beam and len(beam[0][1]) <= encoded.shape[1] and len(finished) < self.beam_size:
            last = torch.tensor([(edge + pieces)[-1:] for _, pieces, _ in beam])
            logits, state = self.network.decode(encoded.expand(len(beam), -1, -1), last, state)
            heard = logits[:, 0].log_softmax(-1).numpy()
            scores = heard + np.array([score for score, *_ in beam])[:, None]
            if self.beam_size > 1:
                priors = np.stack([self.ngram.after(tuple((edge + pieces)[-len(edge) :])) for _, pieces, _ in beam])
                scores += LANGUAGE_WEIGHT * np.log(priors) + PIECE_BONUS
            best = [divmod(int(flat), scores.shape[1]) for flat in np.argsort(-scores, axis=None)[: self.beam_size]]
            finished += [(scores[row, piece], *beam[row][1:]) for row, piece in best if piece == BLANK]
            best = [(row, piece) for row, piece in best if piece != BLANK]
            beam = [(scores[r, p], [*beam[r][1], p], [*beam[r][2], float(np.exp(heard[r, p]))]) for r, p in best]
            state = state[:, [row for row, _ in best]]
        return sorted(finished or beam, key=lambda reading: -reading[0])

    def __call__(self, samples: Samples, context: Context, hurried: bool = False) -> Iterator[Hypothesis]:
        readings = self._search(samples)
        for score, pieces, chances in readings:
            words: list[Word] = []
            for piece, chance in zip(pieces, chances, strict=True):
                name = self.pieces.names[piece]
                before = words.pop() if words and not name.startswith(WORD_START) else Word("")
                words.append(Word(before.text + name.lstrip(WORD_START), min(before.confidence, chance)))
            yield Hypothesis([word for word in words if word.text], readings[0][0] - score)
