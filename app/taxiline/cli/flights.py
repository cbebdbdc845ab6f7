"""Commands that follow a whole taxi: demo, run and replay."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from taxiline.cli.terminal import Airport, Json, ProgressBars, print_json
from taxiline.events import Alert, Call, Input, Output, Question, RouteChanged
from taxiline.files import BUNDLED
from taxiline.phraseology.callsigns import parse_callsign

if TYPE_CHECKING:
    from taxiline.runtime.player import Player

Headless = Annotated[bool, typer.Option("--headless", help="Open no window, and print the events.")]
Speed = Annotated[
    float, typer.Option(min=0.1, max=50, help="Play files in the window this many times faster, silently.")
]
Log = Annotated[Path | None, typer.Option(help="Record the run in this new folder.")]

DEMO = BUNDLED / "assets" / "demo"
DEMO_CALLSIGN = "AAL2621"


def _print_plainly(event: Input | Output) -> None:
    if isinstance(event, Call):
        text = f"{'> ' if event.meaning.for_us else '  '}{event.meaning.text}"
    elif isinstance(event, Alert):
        text = f"{event.level.upper()}: {event.text}"
    elif isinstance(event, RouteChanged):
        text = f"ROUTE ({event.route.status}): {' › '.join(event.route.taxiways)}"
    elif isinstance(event, Question):
        text = f"QUESTION: {event.text}"
    else:
        return
    print(f"{event.t:8.1f}  {text}", flush=True)


def _printer(as_json: bool) -> Callable[[Input | Output], None]:
    return print_json if as_json else _print_plainly


def _follow(player: "Player", headless: bool, as_json: bool) -> None:
    if headless or as_json:
        player.on_event = _printer(as_json)
    with closing(player):
        if headless:
            player.start()
            bars = ProgressBars()
            try:
                while not player.failure:
                    if loading := player.loading:
                        bars(loading.task, loading.done, loading.total)
                    time.sleep(0.1)
            except KeyboardInterrupt:
                return
        else:
            from taxiline.display.launch import show

            show(player)
    if player.failure:
        raise player.failure


def run(
    airport: Airport,
    callsign: Annotated[str, typer.Option(help="Own callsign in ICAO form, such as AAL2621.")],
    radio: Annotated[str, typer.Option(help="An audio file, a table of time and text, 'device' or 'device:NAME'.")],
    position: Annotated[
        str, typer.Option(help="A table of time, lat and lon, or xplane://, xgps:// or gdl90://HOST:PORT.")
    ],
    channel: Annotated[
        Literal["both", "left", "right"], typer.Option(help="The stereo channel with our frequency.")
    ] = "both",
    size: Annotated[
        Literal["light", "regional", "medium", "heavy"], typer.Option(help="Sets nose and tail.")
    ] = "medium",
    log: Log = None,
    speed: Speed = 1.0,
    headless: Headless = False,
    as_json: Json = False,
) -> None:
    """Listen to the radio, draw our cleared route and warn of deviations."""
    own = parse_callsign(callsign)
    from taxiline.airport.library import open_airport
    from taxiline.guidance.guide import Guide
    from taxiline.guidance.state import SIZES
    from taxiline.runtime.batch import run_files
    from taxiline.runtime.listener import Listener
    from taxiline.runtime.live import LiveRun
    from taxiline.runtime.log import LogWriter
    from taxiline.runtime.session import Session
    from taxiline.runtime.sources import open_sources

    guide, sources = Guide(open_airport(airport), own, SIZES[size]), open_sources(radio, position, channel)
    with closing(Session(guide, LogWriter(log, guide) if log else None)) as session:
        if headless and not sources.is_live:
            for event in run_files(session, sources, Listener(ProgressBars())):
                _printer(as_json)(event)
        else:
            _follow(LiveRun(session, sources, 1.0 if sources.is_live else speed), headless, as_json)


def demo(log: Log = None, speed: Speed = 1.0, headless: Headless = False, as_json: Json = False) -> None:
    """A taxi at DFW with audible radio, a route and a wrong turn."""
    radio, position = str(DEMO / "radio.ogg"), str(DEMO / "position.csv")
    run("KDFW", DEMO_CALLSIGN, radio, position, log=log, speed=speed, headless=headless, as_json=as_json)


def replay(
    folder: Annotated[Path, typer.Argument(help="A folder that 'run --log' wrote.")],
    speed: Speed = 1.0,
    headless: Headless = False,
    as_json: Json = False,
) -> None:
    """Play a logged run again."""
    from taxiline.runtime.log import logged_events
    from taxiline.runtime.replay import Replay

    if headless:
        for event in logged_events(folder):
            _printer(as_json)(event)
    else:
        _follow(Replay(folder, speed), headless, as_json)
