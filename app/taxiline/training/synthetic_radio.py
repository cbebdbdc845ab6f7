"""Speaks the corpus, sends it through random radios and caches the encoder's states, one shard at a time."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from taxiline.events import SAMPLE_RATE_HZ, Samples
from taxiline.speech.encoder import Encoder
from taxiline.synthesis.accents import ACCENTS
from taxiline.synthesis.channel import any_radio
from taxiline.synthesis.voices import FLITE_VOICES, speak
from taxiline.training.corpus import Example, generate
from taxiline.training.shards import write_shard

CALLS_A_SHARD = 200
MAX_WORDS = 30
_VOICE_SHARES = {
    "john": 18, "norman": 18, "bryce": 16, "kristin": 10, "ljspeech": 10, "cori": 2, "espeak": 6,
    **dict.fromkeys(FLITE_VOICES, 5),
}  # fmt: skip
_TAXI_VOICE_SHARES = _VOICE_SHARES | {"espeak": 45, "cori": 12, "ljspeech": 18}


def spoken_words(text: str) -> str:
    """What the recogniser should write for `text`: lower case, no punctuation, no hesitations."""
    return " ".join(word for word in re.findall(r"[a-z0-9']+", text.lower()) if word not in ("uh", "um", "er"))


def _as_delivered(text: str, rng: Random) -> str:
    """Most calls are rattled off with few pauses; some hesitate; some use the ICAO numerals."""
    keep = rng.choice([0, 0.2, 0.5, 0.9])
    text = re.sub(r"[,.](?= )", lambda mark: "," if rng.random() < keep else "", text)
    if rng.random() < 0.25:
        text = re.sub(" ", lambda _: rng.choice([" uh ", ", uh ", " uh, ", ", "]) if rng.random() < 0.09 else " ", text)
    for word, variant, share in ("nine", "niner", 0.4), ("three", "tree", 0.2), ("five", "fife", 0.08):
        if rng.random() < share:
            text = re.sub(rf"\b{word}\b", variant, text)
    return text


def _speech(index: int, taxi: bool, prose: Sequence[str]) -> Iterator[tuple[str, Samples]]:
    """`taxi` shards hold long routes in plain voices, as simulators' controllers give them."""
    rng = Random(index)
    examples = (
        call for call in generate(index, mix="ground" if taxi else "frequency") if not taxi or _is_long_route(call)
    )
    shares = _TAXI_VOICE_SHARES if taxi else _VOICE_SHARES
    for call in islice((call.text for call in examples if len(call.text.split()) <= MAX_WORDS), CALLS_A_SHARD):
        text = rng.choice(prose) if prose and not taxi and rng.random() < 0.12 else call
        (voice,) = rng.choices(list(shares), list(shares.values()))
        accent = rng.choice(["american", "british"] if taxi else ["american", "american", *ACCENTS])
        pace, slur = rng.triangular(0.9, 1.65, 1.2), 0 if taxi else rng.choice([0, 0, 0.05, 0.12, 0.2])
        yield spoken_words(text), speak(_as_delivered(text, rng), voice, rng, pace, accent, slur)


def _is_long_route(call: Example) -> bool:
    return len(call.commands) > 1 and any(c.startswith("VIA") and len(c.split()) > 2 for c in call.commands)


@cache
def _encoder(layers: tuple[int, ...]) -> Encoder:
    return Encoder(layers, threads=1)


def make_shard(
    index: int, taxi: bool, folder: Path, layers: tuple[int, ...], prose: Sequence[str], noise: Sequence[Samples]
) -> Path:
    encoded = folder / f"states-{index}.safetensors"
    if encoded.exists():
        return encoded
    rng = np.random.default_rng(index)
    calls = list(_speech(index, taxi, prose))
    # Keyed microphones with nobody speaking teach the head to write nothing.
    calls += [("", rng.normal(size=round(rng.uniform(0.5, 4) * SAMPLE_RATE_HZ)).astype(np.float32)) for _ in range(3)]
    write_shard(encoded, [(text, _encoder(layers)(any_radio(samples, rng, noise))) for text, samples in calls])
    return encoded
