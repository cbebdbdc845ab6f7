"""Tunes the head and the n-gram to a user's own recordings."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr
import torch

from taxiline.events import SAMPLE_RATE_HZ, Context, Samples
from taxiline.radio.audio_file import read_audio
from taxiline.speech.download import Progress
from taxiline.speech.encoder import Encoder
from taxiline.speech.model import SpeechModel
from taxiline.speech.ngram import count_ngram
from taxiline.speech.recogniser import Decoder
from taxiline.training.head_training import train_head
from taxiline.training.manifest import Recording, held_out
from taxiline.training.metrics import word_error_percent
from taxiline.training.shards import Pair

LEAST_CALLS = 10
HELD_OUT_SHARE = 0.15
SPEEDS = (1.0, 0.9, 1.1, 0.95, 1.05)  # each copy after the first also gets noise
EPOCHS = 2
RATE = 2e-4
# Most of the way to the tuned weights, and no further: the rest keeps what the head knew of other voices and words.
TUNED_SHARE = 0.8
OWN_NGRAM_SHARE = 0.5
OWN_NGRAM_FULL_AT_CALLS = 200


@dataclass(frozen=True)
class Outcome:
    calls: int
    held_out_calls: int
    word_errors_before: float
    word_errors_after: float


def _varied(samples: Samples, speed: float, rng: np.random.Generator) -> Samples:
    if speed == 1:
        return samples
    faster = soxr.resample(samples, SAMPLE_RATE_HZ * speed, SAMPLE_RATE_HZ)
    return (faster + rng.normal(0, faster.std() * 10 ** (-rng.uniform(10, 30) / 20), len(faster))).astype(np.float32)


def tuned(base: SpeechModel, copies: Sequence[Sequence[Pair]], progress: Progress) -> SpeechModel:
    """`copies` holds, for each call, its text with the encoder's states at each speed."""
    head = copy.deepcopy(base.head)
    train_head(head, base.pieces, [pair for call in copies for pair in call], EPOCHS, RATE, progress)
    with torch.no_grad():
        for new, old in zip(head.parameters(), base.head.parameters(), strict=True):
            new.lerp_(old, 1 - TUNED_SHARE)
    texts = [call[0][0] for call in copies]
    share = OWN_NGRAM_SHARE * min(1, len(texts) / OWN_NGRAM_FULL_AT_CALLS)
    ngrams = [(ngram, weight * (1 - share)) for ngram, weight in base.ngrams] + [
        (count_ngram(base.pieces, texts), share)
    ]
    return replace(base, head=head, ngrams=ngrams, lexicon=sorted({*base.lexicon, *" ".join(texts).split()}))


def _word_errors(model: SpeechModel, pairs: Sequence[Pair], contexts: Sequence[Context]) -> float:
    decode = Decoder(model)
    heard = [
        " ".join(w.text for w in next(decode(states, c)).words) for (_, states), c in zip(pairs, contexts, strict=True)
    ]
    return word_error_percent([text for text, _ in pairs], heard)


def adapt(base: SpeechModel, recordings: Sequence[Recording], progress: Progress) -> tuple[SpeechModel, Outcome]:
    """Measures on a part that it holds out, and then learns from that part too."""
    encode, rng = Encoder(base.layers, progress=progress), np.random.default_rng(0)
    copies = []
    for recording in recordings:
        samples = read_audio(recording.path)
        copies.append([(recording.text, encode(_varied(samples, speed, rng)).astype(np.float16)) for speed in SPEEDS])
        progress("Encoding the recordings", len(copies), len(recordings))
    held = held_out(recordings, HELD_OUT_SHARE)
    tests = [call[0] for call, out in zip(copies, held, strict=True) if out]
    contexts = [recording.context for recording, out in zip(recordings, held, strict=True) if out]
    trial = tuned(base, [call for call, out in zip(copies, held, strict=True) if not out], progress)
    outcome = Outcome(len(copies), len(tests), *(round(_word_errors(m, tests, contexts), 1) for m in (base, trial)))
    return tuned(base, copies, progress), outcome
