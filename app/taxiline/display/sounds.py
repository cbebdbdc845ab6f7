"""Alert tones."""

import numpy as np

from taxiline.events import SAMPLE_RATE_HZ, Samples

_NOTES_HZ = {"warning": [1320, 990] * 3, "caution": [880, 0, 880], "advisory": [660]}
_NOTE_S = 0.14


def tone(level: str) -> Samples:
    time_s = np.arange(round(_NOTE_S * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    envelope = np.sin(np.pi * time_s / _NOTE_S) ** 0.4
    notes = [0.35 * envelope * np.sin(2 * np.pi * pitch_hz * time_s) for pitch_hz in _NOTES_HZ[level]]
    return np.concatenate([*notes, np.zeros_like(time_s)]).astype(np.float32)
