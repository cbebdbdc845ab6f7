"""Sound cards, through PortAudio."""

import queue
from collections.abc import Iterator
from types import ModuleType

import numpy as np
import soxr

from taxiline.errors import InputError
from taxiline.events import SAMPLE_RATE_HZ, Samples
from taxiline.radio.audio_file import Channel, mono

BLOCK_S = 0.04


def sounddevice() -> ModuleType:
    """Imported late, because the import fails without PortAudio."""
    try:
        import sounddevice as module
    except OSError as error:
        raise InputError("sound needs the PortAudio library: sudo apt-get install libportaudio2") from error
    return module


def input_names() -> list[str]:
    return [device["name"] for device in sounddevice().query_devices() if device["max_input_channels"]]


class Capture:
    """An open input. `name` is part of its name, its number, or empty for the default."""

    def __init__(self, name: str, channel: Channel = "both") -> None:
        audio = sounddevice()
        self._blocks: queue.SimpleQueue[Samples] = queue.SimpleQueue()
        # Windows lists each device once for each of its audio systems; any of them will do.
        matching = (
            d["index"] for d in audio.query_devices() if d["max_input_channels"] and name.lower() in d["name"].lower()
        )
        try:
            device = audio.query_devices(int(name) if name.isdigit() else next(matching) if name else None, "input")
            rate_hz = device["default_samplerate"]
            self._resampler = soxr.ResampleStream(rate_hz, SAMPLE_RATE_HZ, 1, quality="MQ")
            self._stream = audio.InputStream(
                rate_hz,
                round(rate_hz * BLOCK_S),
                device["index"],
                min(2, device["max_input_channels"]),
                "float32",
                callback=lambda frames, *_: self._blocks.put(mono(frames, channel).copy()),
            )
            self._stream.start()
        except (StopIteration, ValueError, audio.PortAudioError) as error:
            inputs = "; ".join(input_names()) or "none"
            raise InputError(
                f"audio input {name or 'default'!r}: cannot be opened (the inputs are: {inputs})"
            ) from error

    def blocks(self) -> Iterator[Samples]:
        """Ends when the device is lost. A block is empty where the device sent nothing for a while."""
        while self._stream.active:
            try:
                yield self._resampler.resample_chunk(self._blocks.get(timeout=0.3))
            except queue.Empty:
                yield np.zeros(0, np.float32)

    def close(self) -> None:
        self._stream.close()
