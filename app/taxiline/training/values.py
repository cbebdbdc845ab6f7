"""Random callsigns, places and numbers, each as written, as spoken and as it stands in a command."""

import re
from collections.abc import Callable
from random import Random
from string import ascii_uppercase, digits
from typing import NamedTuple

from taxiline.phraseology.alphabet import in_groups, say_runway, spell
from taxiline.phraseology.callsigns import AIRCRAFT_TYPES, airline_names


class Value(NamedTuple):
    written: str
    spoken: str
    meaning: str = ""


US_AIRLINES = re.findall(
    r"\w+",
    "AAL AAL AAL DAL DAL DAL UAL UAL UAL SWA SWA JBU ASA NKS FFT SKW ENY RPA JIA EDV ASH QXE AAY HAL SCX FDX UPS GTI "
    "CKS ABX EJA LXJ ACA WJA JZA AMX VOI GJS AWI PDT UCA MXY KAP QFA QFA JST VOZ QLK RXA ANZ",
)
WORLD_AIRLINES = re.findall(
    r"\w+",
    "BAW DLH DLH AFR KLM SWR AUA RYR RYR EZY EZS EJU WZZ IBE VLG TAP SAS FIN LOT THY UAE QTR ETD SIA CPA JAL ANA KAL "
    "AAR CCA CES CSN CAL EVA AIC THA MAS ELY AFL BEL EIN EWG CFG TUI TOM EXS TRA TVF NAX ICE AEE BTI CSA TVS EDW NJE "
    "VJT BCS CLX LGL ITY AEA PGT SXS VIR ETH MSR RAM SVA GFA AVA LAN CMP CTN ROT AUI OAW",
)
_TAIL_PREFIXES = ("G", "D", "D", "F", "HB", "HB", "OK", "OM", "OE", "PH", "SP", "VH", "C", "I", "EC", "OO", "SE", "ZK")
_TYPES = sorted(AIRCRAFT_TYPES) + ["cessna", "cirrus", "skyhawk", "helicopter"] * 8


def _letters(rng: Random, count: int) -> str:
    return "".join(rng.choices(ascii_uppercase, k=count))


def _number(rng: Random, count: int) -> str:
    return str(rng.randrange(10 ** (count - 1), 10**count))


def _either_way(rng: Random, text: str, grouped_share: float) -> str:
    said = in_groups(text) if rng.random() < grouped_share else spell(text)
    if rng.random() < 0.3:
        said = re.sub(r"\b(\w+) \1 \1\b", r"triple \1", said)
    return re.sub(r"\b(\w+) \1\b", r"double \1", said) if rng.random() < 0.03 else said


def telephony(code: str) -> str:
    name = next(filter(None, airline_names()[code]))
    name = "csa" if name == "csa lines" else name
    return name.upper() if not re.search("[aeiouy]", name) or name in ("ups", "csa") else name


def flight(rng: Random, codes: list[str] | None = None) -> Value:
    pool = codes or rng.choices([US_AIRLINES, WORLD_AIRLINES, list(airline_names())], [4, 4, 2])[0]
    name = telephony(code := rng.choice(pool))
    if rng.random() < 0.05:
        name = airline_names()[code][-1] or name
    if rng.random() < (0.03 if pool is US_AIRLINES else 0.5):
        before, after = rng.choice([(1, 2), (2, 1), (2, 2), (3, 1), (1, 1), (2, 2)])
        number = _number(rng, before) + _letters(rng, after)
    else:
        number = ("0" if rng.random() < 0.04 else "") + _number(rng, rng.choice([1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4]))
    number = number[:4]
    said = _either_way(rng, number, 0.8 if pool is US_AIRLINES else 0.15)
    if not codes and rng.random() < 0.02:
        return Value(code + number, f"{spell(code)} {said}", code + number)
    return Value(f"{name} {number}", f"{name} {said}", code + number)


def us_tail(rng: Random) -> Value:
    letters = rng.choice([0, 1, 1, 2, 2, 2])
    tail = _number(rng, rng.choice([5, 5, 5, 4]) - letters) + _letters(rng, letters)
    tail = tail[-3:] if rng.random() < 0.5 else tail
    said, kind = _either_way(rng, tail, 0.05), rng.choice(_TYPES)
    meaning = "N" + tail if len(tail) == 5 else tail
    november = Value("N" + tail, f"november {said}", "N" + tail)
    return rng.choice([november, Value(f"{kind} {tail}", f"{kind} {said}", meaning), Value(tail, said, meaning)])


def other_tail(rng: Random) -> Value:
    prefix = rng.choice(_TAIL_PREFIXES)
    tail = prefix + _letters(rng, 5 - len(prefix))
    short = rng.choices([tail, tail[0] + tail[-2:], tail[-2:], tail[-3:]], [8, 10, 1, 1])[0]
    written = f"{prefix}-{tail[len(prefix) :]}" if short == tail else short
    kind = rng.choice(["helicopter ", "heli ", rng.choice(_TYPES) + " "]) if rng.random() < 0.1 else ""
    return Value(kind + written, kind + _either_way(rng, short, 0), short)


def flight_number(rng: Random) -> Value:
    number = _number(rng, rng.choice([3, 4]))
    return Value(number, _either_way(rng, number, 0.7), number)


def runway(rng: Random) -> Value:
    number, side = rng.randint(1, 36), rng.choices(["", "L", "R", "C"], [10, 4, 4, 1])[0]
    name = f"{number:02}{side}"
    written = name.lstrip("0") if rng.random() < 0.5 else name
    return Value(written, say_runway(written), f"RWY {name}")


def taxiway(rng: Random) -> Value:
    name = rng.choice("ABCDEFGHJKLM" + ascii_uppercase)
    name += rng.choices(["", _number(rng, 1), _letters(rng, 1), str(rng.randint(10, 45))], [12, 5, 3, 1])[0]
    grouped = name[1:].isdigit() and rng.random() < 0.5
    return Value(name, f"{spell(name[0])} {in_groups(name[1:])}" if grouped else spell(name), name)


def gate(rng: Random) -> Value:
    letter = rng.choice(["", rng.choice("ABCDEFGST")])
    number = str(rng.randint(1, rng.choice([9, 40, 140]))) + (rng.choice("ABC") if rng.random() < 0.1 else "")
    return Value(letter + number, f"{spell(letter)} {_either_way(rng, number, 0.6)}".strip(), f"GATE {letter}{number}")


def spot(rng: Random) -> Value:
    number = str(rng.randint(1, rng.choice([9, 55, 150])))
    return Value(number, _either_way(rng, number, 0.6), f"SPOT {number}")


def frequency(rng: Random) -> Value:
    whole = str(rng.choice([121, 121, 118, 119, 120, *range(118, 137)]))
    part = rng.choice(digits) + rng.choice(["", "", "", "5", "5", "25", "75", "05", "55", "8", "3", "2", "7"])
    part = part.rstrip("0") or "5"
    whole = rng.choices([whole, whole[1:], ""], [30, 2, 2 * (len(part) < 3)])[0]
    mark = rng.choice(["decimal", "decimal", "point", "point", ""]) if len(whole) == 3 else "point"
    said = (spell(whole), mark, spell(part)) if mark == "decimal" else (
        _either_way(rng, whole, 0.15), mark, _either_way(rng, part, 0.15 * (len(part) == 2)),
    )  # fmt: skip
    return Value(f"{whole}.{part}", " ".join(filter(None, said)), f"{whole}.{part}")


def altitude(rng: Random) -> Value:
    thousands, hundreds = rng.choice([*range(1, 10), *range(1, 18)]), rng.choice([0] * 12 + [5] * 5 + [*range(10)])
    said = f"{spell(str(thousands))} thousand" + (f" {spell(str(hundreds))} hundred" if hundreds else "")
    return Value(f"{thousands},{hundreds}00", said)


def level(rng: Random) -> Value:
    number = str(rng.choice([*range(6, 41), *range(7, 17), 10, 10]) * 10)
    return Value(number, in_groups(number) if number.endswith("00") and rng.random() < 0.7 else spell(number))


def waypoint(rng: Random) -> Value:
    shape = rng.choice(["cvcvc", "cvcvc", "vcvcv", "cvccv", "vccvc"])
    name = "".join(rng.choice("bdgklmnprstvrlnx" if kind == "c" else "aeiouao") for kind in shape)
    return Value(name, name)


def _numbers(draw: Callable[[Random], object], grouped_share: float = 0) -> Callable[[Random], Value]:
    def make(rng: Random) -> Value:
        text = str(draw(rng))
        return Value(text, in_groups(text) if rng.random() < grouped_share else spell(text))

    return make


def airline(rng: Random) -> Value:
    name = telephony(rng.choice(rng.choice([US_AIRLINES, WORLD_AIRLINES])))
    return Value(name, name)


VALUES: dict[str, Callable[[Random], Value]] = {
    "<flight>": flight,
    "<us_tail>": us_tail,
    "<other_tail>": other_tail,
    "<flight_number>": flight_number,
    "<airline>": airline,
    "<rwy>": runway,
    "<twy>": taxiway,
    "<gate_id>": gate,
    "<spot_id>": spot,
    "<mhz>": frequency,
    "<altitude>": altitude,
    "<level>": level,
    "<waypoint>": waypoint,
    "<letter>": _numbers(lambda rng: _letters(rng, 1)),
    "<digit>": _numbers(lambda rng: rng.randint(1, 9)),
    "<few>": _numbers(lambda rng: rng.choice([1, 2, 2, 3, 4])),
    "<count>": _numbers(lambda rng: rng.randint(2, rng.choice([9, 15, 30])), 0.3),
    "<clock>": _numbers(lambda rng: rng.randint(1, 12), 1),
    "<minute>": _numbers(lambda rng: f"{rng.randrange(60):02}", 0.2),
    "<degrees>": _numbers(lambda rng: f"{rng.randint(1, 36) * 10 - (5 if rng.random() < 0.08 else 0):03}"),
    "<knots>": _numbers(lambda rng: rng.randint(14, 30) * 10, 0.2),
    "<hpa>": _numbers(lambda rng: round(rng.gauss(1016, 9))),
    "<inhg>": _numbers(lambda rng: rng.randint(2960, 3040), 0.1),
    "<code>": _numbers(lambda rng: rng.choice(["7000", "1000", "1200", *[f"{rng.randrange(4096):04o}"] * 8]), 0.15),
    "<model>": _numbers(lambda rng: rng.choice([737, 737, 757, 767, 777, 787, 747, 320, 321, 319, 330, 175, 172]), 1),
}
