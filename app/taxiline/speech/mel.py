"""Log-mel spectra, as the Parakeet encoder was trained to hear them."""

from functools import cache

import numpy as np

from taxiline.events import SAMPLE_RATE_HZ, Samples

HOP_SAMPLES = SAMPLE_RATE_HZ // 100
WINDOW_SAMPLES = SAMPLE_RATE_HZ * 25 // 1000
FFT_SAMPLES = 512
PREEMPHASIS = 0.97
LOG_FLOOR = 2.0**-24


@cache
def _filters(bands: int) -> Samples:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel) and logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE_HZ / 2 / 1000) / log_step, bands + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    bins_hz = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE_HZ)
    triangles = [np.interp(bins_hz, edges_hz[i : i + 3], [0, 2 / np.ptp(edges_hz[i : i + 3]), 0]) for i in range(bands)]
    return np.array(triangles, np.float32).T


def log_mel(samples: Samples, bands: int = 128) -> Samples:
    """One row each 10 ms, with each band scaled to zero mean and unit variance over the whole call."""
    emphasised = np.append(samples[:1], samples[1:] - PREEMPHASIS * samples[:-1])
    padded = np.pad(emphasised, (WINDOW_SAMPLES // 2, WINDOW_SAMPLES))
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW_SAMPLES)[::HOP_SAMPLES]
    frames = frames[: max(2, len(samples) // HOP_SAMPLES)] * np.hanning(WINDOW_SAMPLES).astype(np.float32)
    spectra = np.log(np.abs(np.fft.rfft(frames, FFT_SAMPLES)) ** 2 @ _filters(bands) + LOG_FLOOR)
    return ((spectra - spectra.mean(0)) / (spectra.std(0, ddof=1) + 1e-5)).astype(np.float32)
