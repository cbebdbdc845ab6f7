"""Labels real recordings with a first model, and keeps what it is sure of."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from taxiline.events import SAMPLE_RATE_HZ, Context, Samples
from taxiline.speech.encoder import Encoder
from taxiline.speech.recogniser import Decoder
from taxiline.synthesis.channel import any_radio
from taxiline.training.shards import Pair

CLIP_S = 2.5, 6.0
LEAST_CONFIDENCE = 0.85
_FRAME = SAMPLE_RATE_HZ // 10


def clips(samples: Samples) -> Iterator[Samples]:
    """Cuts at the quietest tenth of a second in reach, since these recordings have had their pauses removed."""
    loudness = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).std(1)
    shortest, longest = (round(10 * seconds) for seconds in CLIP_S)
    start = 0
    while start + shortest < len(loudness):
        end = start + shortest + int(loudness[start + shortest : start + longest].argmin())
        yield samples[start * _FRAME : end * _FRAME + _FRAME // 2]
        start = end


def pseudo_labelled(recordings: Iterable[Samples], encode: Encoder, decode: Decoder) -> Iterator[Pair]:
    """Each clip as it is, faster, and through a second radio: the model learns from the harder copies."""
    rng = np.random.default_rng(0)
    for clip in (clip for samples in recordings for clip in clips(samples)):
        words = next(decode(states := encode(clip), Context())).words
        if len(words) > 3 and np.mean([word.confidence for word in words]) >= LEAST_CONFIDENCE:
            text = " ".join(word.text for word in words)
            yield text, states
            yield text, encode(soxr.resample(clip, SAMPLE_RATE_HZ * rng.uniform(1.04, 1.14), SAMPLE_RATE_HZ))
            yield text, encode(any_radio(clip, rng))
