"""Times hearing beside faster-whisper in int8, and checks that noise gives no clearance.

python tests/benchmarks/hearing.py [--whisper NAME_OR_FOLDER] [--noise-minutes 60] [OTHERS_RADIO.flac ...]
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import psutil
import soundfile

from taxiline.airport.library import open_airport
from taxiline.cli.flights import DEMO
from taxiline.events import SAMPLE_RATE_HZ as RATE
from taxiline.guidance.guide import Guide
from taxiline.radio.audio_file import blocks
from taxiline.radio.segmenter import POST_ROLL_S, transmissions
from taxiline.runtime.batch import run_files
from taxiline.runtime.listener import Listener
from taxiline.runtime.live import LiveRun
from taxiline.runtime.planner import parse_place
from taxiline.runtime.session import Session
from taxiline.runtime.sources import Recording, Sources, open_sources
from taxiline.synthesis.channel import any_radio, radio
from taxiline.synthesis.voices import speak

CLEARANCE = (
    "American twenty six twenty one, regional ground, good morning, runway one seven right, "
    "taxi via kilo, yankee, lima, echo hotel."
)
ROUTE = ["K", "Y", "L", "EH"]
LAYOUT = open_airport("KDFW")
RNG = np.random.default_rng(0)


def spoken(voice):
    return radio(speak(CLEARANCE, voice, Random(0), 1.17), 15, RNG)


def session():
    return Session(Guide(LAYOUT, "AAL2621"))


def live(listener, samples, folder):
    soundfile.write(path := Path(folder) / "radio.wav", samples, RATE)
    return LiveRun(
        session(),
        Sources(Recording(path, "both", len(samples) / RATE), [parse_place("spot 11", LAYOUT)]),
        listener=listener,
    )


def delays_s(listener, call, folder):
    """From the end of the call, played in real time: until its route is on the map, and until it is in force."""
    with closing(live(listener, np.pad(call, (RATE, 3 * RATE)), folder)) as run:
        run.start()
        end_t, drawn_t = 1 + len(call) / RATE - 0.15, None  # the radio's tail holds no speech
        while run.now() < end_t + 10:
            snapshot = run.session.snapshot
            shown = (snapshot.preview or snapshot.state).report
            drawn_t = (drawn_t or run.now()) if shown and shown.taxiways == ROUTE else None
            if drawn_t and snapshot.state.report:
                return drawn_t - end_t, run.now() - end_t
            time.sleep(0.005)
    raise SystemExit("the clearance was not understood")


def idle_percent(listener, folder):
    with closing(live(listener, RNG.normal(0, 0.01, 20 * RATE), folder)) as run:
        run.start()
        time.sleep(2)
        before = time.process_time()
        time.sleep(15)
        return 100 * (time.process_time() - before) / 15


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def noise(minutes):
    """Open microphones, squelch and hiss on many radios."""
    left = minutes * 60 * RATE
    while left > 0:
        yield (burst := any_radio(RNG.normal(size=RNG.integers(RATE // 2, 8 * RATE)).astype("f"), RNG))
        yield (gap := np.zeros(RNG.integers(RATE), "f"))
        left -= len(burst) + len(gap)


def clearances(listener, audio):
    context = session().context()
    heard = [meaning for call in transmissions(audio) for meaning in listener.hear(call.samples, context)]
    taken = sum(meaning.for_us and bool(meaning.commands) for meaning in heard)
    return f"{taken} clearances and {sum(bool(m.doubt and m.commands) for m in heard)} questions in {len(heard)} calls"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("recordings", nargs="*", type=Path)
    parser.add_argument("--whisper", default="small.en")
    parser.add_argument("--noise-minutes", type=int, default=60)
    options = parser.parse_args()
    with ProcessPoolExecutor(1) as pool:  # keeps the voices out of the memory that is measured
        calls = list(pool.map(spoken, ["john", "norman", "kristin", "bryce", "ljspeech"]))
    listener, process = Listener(), psutil.Process()
    listener.load(speech=True)
    with tempfile.TemporaryDirectory() as folder:
        drawn_s, in_force_s = map(statistics.median, zip(*(delays_s(listener, c, folder) for c in calls), strict=True))
        print(f"clearances of {np.mean(list(map(len, calls))) / RATE:.1f} s")
        print(f"quiet frequency: {idle_percent(listener, folder):.1f}% of a core")
    sources = open_sources(str(DEMO / "radio.ogg"), str(DEMO / "position.csv"))
    file_s = timed(lambda: list(run_files(session(), sources, listener)))
    print(f"memory: {process.memory_info().rss / 1e9:.2f} GB")

    from faster_whisper import WhisperModel

    whisper = WhisperModel(options.whisper, device="cpu", compute_type="int8")

    def transcribe(samples):
        return list(whisper.transcribe(samples, language="en", initial_prompt="American 2621, taxi via kilo.")[0])

    transcribe(calls[0])
    # The baseline starts 0.2 s into the silence, and is not charged for understanding or routing.
    baseline_s = POST_ROLL_S + statistics.median(timed(lambda call=call: transcribe(call)) for call in calls)
    baseline_file_s = timed(lambda: [transcribe(call.samples) for call in transmissions(blocks(DEMO / "radio.ogg"))])
    print(
        f"end of call to route on the map: {drawn_s:.2f} s; in force: {in_force_s:.2f} s; baseline: {baseline_s:.2f} s"
    )
    print(f"the demo's recording: {file_s:.2f} s; baseline: {baseline_file_s:.2f} s")
    if options.noise_minutes:
        print("noise:", clearances(listener, noise(options.noise_minutes)))
    if options.recordings:
        print("recordings:", clearances(listener, (block for path in options.recordings for block in blocks(path))))


if __name__ == "__main__":
    main()
