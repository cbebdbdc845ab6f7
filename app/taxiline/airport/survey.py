"""What an importer found in a file, before any graph is built."""

import re
from dataclasses import dataclass, field

from taxiline.airport.geometry import Point, Projection, bearing_deg, rounded, turn_deg
from taxiline.airport.model import Airport, Runway
from taxiline.phraseology.alphabet import LETTER_WORDS, RESPELLINGS, runway_name

MAX_EXTENT_M = 30_000

_NOT_NAMES = re.compile(r"NONE\d*|RAMP|APRON|TAXI(WAY|LANE)?|TWY|GATES?|NULL|NA|NEW|PARK(ING)?|STAND|RWY|ROAD|TEMP")
_LETTERS = {word.upper(): letter for letter, word in LETTER_WORDS.items()}
_LETTERS |= {word.upper(): _LETTERS[usual.upper()] for word, usual in RESPELLINGS.items() if usual.upper() in _LETTERS}


def taxiway_name(label: str) -> str:
    """The name as on a sign, or nothing where the label is not a taxiway's name."""
    words = re.sub(r"^(TAXIWAY|TAXILANE|TWY|TXY)\b\.?", "", re.split("[;/(]", label.upper())[0].strip())
    parts = [_LETTERS.get(part) or part for part in re.split(r"[\s_-]+", words.strip())]
    name = "".join(parts)
    is_phrase = sum(len(part) > 2 and part.isalpha() for part in parts) > 1 or len(parts) > 3
    is_name = re.fullmatch(r"[A-Z]{1,8}(\d{1,3}[A-Z]{0,2})?|\d{1,3}[A-Z]?", name) and not _NOT_NAMES.fullmatch(name)
    return name if is_name and not is_phrase else ""


def runway_ends(label: str) -> list[str]:
    names = (runway_name(number, side) for number, side in re.findall(r"(?<!\d)(\d\d?)(?!\d) ?([LRC]?)", label.upper()))
    return [name for name in names if name]


def make_runway(ends: list[str], a: Point, b: Point, width_m: float, displaced_m: Point = (0, 0)) -> Runway:
    """`ends[0]` starts at `a`. The lower number is put first."""
    first, second = sorted([(ends[0], rounded(a), displaced_m[0]), (ends[1], rounded(b), displaced_m[1])])
    return Runway((first[0], second[0]), (first[1], second[1]), width_m, (first[2], second[2]))


def runway_by_numbers(ends: list[str], a: Point, b: Point, width_m: float) -> Runway:
    """For sources whose lines may run either way: a runway's number is its rough bearing."""
    backwards = abs(turn_deg(int(ends[0][:2]) * 10, bearing_deg(a, b))) > 90
    return make_runway(ends, b, a, width_m) if backwards else make_runway(ends, a, b, width_m)


@dataclass
class HoldMark:
    """A runway holding position as the source gives it: a line across the taxiway, or a point on it."""

    points: list[Point]
    painted: bool = True


@dataclass
class Survey:
    """`airport.edges` are raw lines that may cross anywhere, and `airport.holds` is still empty."""

    airport: Airport
    hold_marks: list[HoldMark] = field(default_factory=list)
    join_within_m: float = 4.0  # how far short of another line a line may end and still be meant to meet it

    def __post_init__(self) -> None:
        self._projection = Projection(*self.airport.origin)

    def point(self, lat: float | str, lon: float | str) -> Point:
        x, y = self._projection.to_metres(float(lat), float(lon))
        if not (abs(x) < MAX_EXTENT_M and abs(y) < MAX_EXTENT_M):
            raise ValueError(f"the position {lat}, {lon} is over {MAX_EXTENT_M // 1000} km from the airport")
        return round(x, 1), round(y, 1)
