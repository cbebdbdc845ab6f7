"""Times airports, routing, monitoring, understanding and drawing.

python tests/benchmarks/guidance.py [AIRPORT_FILE ...]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from random import Random

import psutil

from taxiline.airport.geometry import Polyline
from taxiline.airport.importing import import_airport
from taxiline.airport.library import installed, open_airport
from taxiline.events import Call, Command, Context, Leg, Meaning
from taxiline.guidance.guide import Guide
from taxiline.guidance.state import State
from taxiline.runtime.listener import Listener
from taxiline.runtime.player import Player
from taxiline.runtime.session import Session
from taxiline.synthesis.track import taxi_along
from taxiline.training.corpus import generate

sys.path.insert(0, str(Path(__file__).parents[1]))
import fields


def timed(times, work, *args):
    started = time.perf_counter()
    result = work(*args)
    times.append(time.perf_counter() - started)
    return result


def show(name, times):
    ms = sorted(1000 * each for each in times)
    print(f"{name:34} mean {statistics.mean(ms):8.2f} ms   95% {ms[len(ms) * 95 // 100]:8.2f}   worst {ms[-1]:8.2f}")


def random_taxis(layout, count):
    """Random walks of about 3 km, each with the clearance that names it."""
    rng = Random(0)
    for _ in range(count):
        ways = [rng.choice([way for way in layout.ways if not way.paved_by and way.onward])]
        while sum(way.line.length_m for way in ways) < 3000:
            onward = [w for w in ways[-1].onward if not w.edge.runway and abs(w.entry_deg - ways[-1].exit_deg) < 100]
            if not onward:
                break
            ways.append(rng.choices(onward, [20 if w.edge.name == ways[-1].edge.name else 1 for w in onward])[0])
        legs = tuple(dict.fromkeys(Leg(way.edge.name) for way in ways if way.edge.name))
        commands = Command("TAXI_TO", "RWY", rng.choice(sorted(layout.context().runways))), Command("VIA", legs=legs)
        path = Polyline([point for way in ways for point in way.line.points])
        yield list(taxi_along(path, layout.projection)), Meaning(text="", addressee="ours", commands=commands)


def guide(code):
    loads, routes, updates = [], [], []
    layout = timed(loads, open_airport, code)
    step = Guide(layout).step
    for fixes, meaning in random_taxis(layout, 60):
        state, _ = timed(routes, step, step(State(), fixes[0])[0], Call(0, 0, 0, meaning))
        for fix in fixes[1:]:
            state, _ = timed(updates, step, state, fix)
    for name, times in ("load", loads), ("route", routes), ("position update", updates):
        show(f"{code} {name}", times)


def command(name, *args, stdin=b""):
    started, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, "-m", "taxiline", *args], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as run:
        run.stdin.write(stdin)
        run.stdin.close()
        while run.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, run.memory_info().rss)
            time.sleep(0.01)
    print(f"{name:34} {time.perf_counter() - started:.2f} s, {peak / 1e6:.0f} MB")


def huge_aptdat(folder):
    filler = "\n".join(fields.aptdat_rows("XXXX") + [f"111 {fields.lat_lon((0, 0))}"] * 300).encode() + b"\n"
    with (path := Path(folder) / "apt.dat").open("wb") as file:
        file.write(b"I\n1200\n")
        file.writelines([filler] * (300_000_000 // len(filler)))
        file.write(fields.aptdat().partition(b"Version")[2])
    return path


def frames():
    from PySide6.QtWidgets import QApplication

    from taxiline.display.window import Window

    application, session, times = QApplication(["", "-platform", "offscreen"]), Session(Guide(open_airport("KDFW"))), []
    window = Window(Player(session, 0), lambda level: None)
    for fixes, meaning in random_taxis(session.guide.layout, 4):
        session.snapshot = type(session.snapshot)()
        session.feed(fixes[0])
        session.feed(Call(0, 0, 0, meaning))
        for fix in fixes[::5]:
            session.feed(fix)
            timed(times, lambda: (window.refresh(), window.grab()))
    show("KDFW frame, 1280 × 800", times)
    application.quit()


def main():
    for code in installed():
        guide(code)
    for file in map(Path, sys.argv[1:]):
        timed(times := [], import_airport, file)
        show(f"import {file.name}", times)
    interpret, times = Listener().interpret, []
    for call in islice(generate(7, written_share=0.5), 500):
        timed(times, interpret, call.text, Context("AAL2621"))
    show("understanding a call", times)
    frames()
    command("--help", "--help")
    command("understand, one call", "understand", stdin=b"United 5, hold position")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TAXILINE_HOME"] = folder
        command("last airport of a 300 MB apt.dat", "airport", "import", huge_aptdat(folder), "--icao", "TEST")


if __name__ == "__main__":
    main()
