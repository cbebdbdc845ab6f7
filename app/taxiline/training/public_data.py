"""Prose and channel noise from folders of public-domain material."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from taxiline.events import SAMPLE_RATE_HZ, Samples
from taxiline.files import read_text


def prose_from(folder: Path) -> list[str]:
    """Clauses of ordinary words, which keep the recogniser able to spell what no template holds."""
    clauses: list[str] = []
    for file in sorted([*folder.glob("*.md"), *folder.glob("*.txt")]):
        for clause in re.split(r"[.,;:?!()\n“”\"]", read_text(file, 10)):
            words = clause.lower().split()
            if 4 <= len(words) <= 18 and re.fullmatch(r"[A-Za-z' ]+", clause) and not re.search("[A-Z]{2}", clause):
                clauses.append(" ".join(words))
    return list(dict.fromkeys(clauses))


def noise_from(recordings: Iterable[Samples]) -> list[Samples]:
    """For each recording, its quietest moments that are not digital silence, joined by cross-fades."""
    size = SAMPLE_RATE_HZ * 64 // 1000
    beds = []
    for samples in recordings:
        frames = samples[: len(samples) // size * size].reshape(-1, size)
        frames = frames[frames.std(1) > 1e-4]
        quiet = frames[np.argsort(frames.std(1))[: len(frames) // 14]]
        faded = quiet / quiet.std(1, keepdims=True) * np.sqrt(np.hanning(size))
        beds.append((faded[:-1, size // 2 :] + faded[1:, : size // 2]).ravel().astype(np.float32))
    return [bed for bed in beds if len(bed)]
