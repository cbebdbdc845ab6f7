"""The frozen types that the stages share. Times are seconds on the run's clock."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from msgspec import Struct

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Samples: TypeAlias = NDArray[np.float32]
else:
    Samples = Any  # keeps numpy out of start-up

SAMPLE_RATE_HZ = 16_000
KNOT_M_S = 1852 / 3600
MAX_CALL_S = 30  # longer transmissions are heard in parts


class Slot(Struct, frozen=True):
    label: str
    start: int
    end: int


Verb = Literal[
    "TAXI_TO", "VIA", "HOLD_SHORT", "CROSS", "HOLD_POSITION", "CONTINUE", "GIVE_WAY", "FOLLOW",
    "LINE_UP", "TAKEOFF", "LAND", "BACKTRACK", "CANCEL_TAKEOFF", "CONTACT",
]  # fmt: skip
PlaceKind = Literal["RWY", "TWY", "SPOT", "GATE", "RAMP", ""]
Side = Literal["left", "right"]
Level = Literal["advisory", "caution", "warning"]
ActionKind = Literal["confirm", "reject", "acknowledge", "choose", "correct"]
Addressee = Literal["ours", "unsure", "other"]

OPENS_A_RUNWAY = ("CROSS", "LINE_UP", "TAKEOFF", "BACKTRACK")


class Leg(Struct, frozen=True, omit_defaults=True):
    """One name in a route."""

    name: str
    runway: bool = False
    turn: Side | None = None
    joinable: bool = False  # spoken straight after the last: "echo lima" may be E then L, or EL
    joined: bool = False  # the likelier of the two, for writing it down before the graph has decided

    def __str__(self) -> str:
        return f"RWY {self.name}" if self.runway else self.name


def written(legs: Sequence[Leg]) -> list[str]:
    names: list[str] = []
    for leg in legs:
        names.append((names.pop() if leg.joined and names else "") + str(leg))
    return names


class Command(Struct, frozen=True, omit_defaults=True):
    verb: Verb
    kind: PlaceKind = ""
    name: str = ""  # of the place, or a frequency
    at: str = ""
    legs: tuple[Leg, ...] = ()
    conditional: bool = False  # "behind the landing Airbus, line up"
    confidence: float = 1.0

    def __str__(self) -> str:
        parts = [self.verb, self.kind, self.name, self.at and f"AT {self.at}", *written(self.legs)]
        return " ".join(filter(None, parts))


class Word(Struct, frozen=True):
    """A recognised word, with the chance that it was heard right."""

    text: str
    confidence: float = 1.0


class Context(Struct, frozen=True):
    """What is known before a call is heard."""

    callsign: str | None = None
    traffic: tuple[str, ...] = ()
    taxiways: frozenset[str] = frozenset()
    runways: frozenset[str] = frozenset()
    spots: frozenset[str] = frozenset()
    frequencies: frozenset[str] = frozenset()
    aliases: dict[str, tuple[str, ...]] = {}  # "the bridge": the taxiways that it stands for


class Meaning(Struct, frozen=True, kw_only=True):
    text: str
    speaker: Literal["controller", "pilot"] = "controller"
    callsign: str | None = None
    callsign_confidence: float = 1.0
    addressee: Addressee = "other"  # whose callsign it is, whoever speaks
    doubt: str | None = None  # why the pilot must confirm it
    cancels: bool = False  # "disregard"
    commands: tuple[Command, ...] = ()
    intents: tuple[str, ...] = ()
    slots: tuple[Slot, ...] = ()

    @property
    def for_us(self) -> bool:
        """A controller addresses us, and the program acts without asking."""
        return self.speaker == "controller" and self.addressee == "ours" and not self.doubt


class Event(Struct, frozen=True, tag_field="type"):
    t: float


class Fix(Event, frozen=True, tag="fix", omit_defaults=True):
    lat: float
    lon: float
    heading_deg: float | None = None
    groundspeed_kt: float | None = None


class Tick(Event, frozen=True, tag="tick"):
    """Time passing, so that a lost position is noticed."""


class Call(Event, frozen=True, tag="call"):
    """One speaker's words. `t` is when they were understood."""

    start_t: float
    end_t: float
    meaning: Meaning
    audio: str | None = None  # a file in the log's folder


class Action(Event, frozen=True, tag="action"):
    """What the pilot did."""

    kind: ActionKind
    choice: int = 0  # among the readings of a route
    correction: Meaning | None = None  # what our last call really said


class Fault(Event, frozen=True, tag="fault"):
    """A part of the program has failed or, with no text, works again."""

    part: Literal["radio", "speech", "backlog", "log", "position"]
    text: str = ""


class Alert(Event, frozen=True, tag="alert"):
    kind: str
    level: Level
    text: str


class AlertCleared(Event, frozen=True, tag="alert_cleared"):
    kind: str


class Question(Event, frozen=True, tag="question"):
    text: str


class HoldReport(Struct, frozen=True):
    runway: str
    lat: float
    lon: float
    cleared: bool


class Stretch(Struct, frozen=True):
    taxiway: str
    state: Literal["cleared", "inferred", "beyond_hold"]
    start_m: float
    end_m: float


class RouteReport(Struct, frozen=True):
    status: Literal["resolved", "partial", "unresolved"]
    reason: str | None
    path: list[tuple[float, float]] = []
    taxiways: list[str] = []
    holds: list[HoldReport] = []
    stretches: list[Stretch] = []
    readings: list[list[str]] = []  # where the pilot must choose


class RouteChanged(Event, frozen=True, tag="route"):
    route: RouteReport


Input = Fix | Tick | Call | Action | Fault
Output = Alert | AlertCleared | Question | RouteChanged
