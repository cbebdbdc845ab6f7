"""Own ship's position in the datagrams that simulators send. A ValueError names what is wrong with one."""

import binascii
import math
import re
import struct
from collections.abc import Callable, Iterator

from taxiline.events import KNOT_M_S, Fix

RPOS_REQUEST = b"RPOS\0" + b"10\0"
_RPOS = struct.Struct("<4sx3d10f")
_GDL90_OWN_SHIP = 10
_GDL90_DEGREE = 180 / 2**23

Decoder = Callable[[bytes, float], Iterator[Fix]]


def _fix(t: float, lat: float, lon: float, heading_deg: float | None, speed_kt: float | None) -> Fix:
    if not (abs(lat) <= 90 and abs(lon) <= 180 and math.isfinite((heading_deg or 0) + (speed_kt or 0))):
        raise ValueError("the position is not on Earth")
    return Fix(t, lat, lon, heading_deg and round(heading_deg % 360, 2), speed_kt and round(speed_kt, 2))


def decode_rpos(datagram: bytes, t: float) -> Iterator[Fix]:
    if not datagram.startswith(b"RPOS") or len(datagram) < _RPOS.size:
        raise ValueError("not an X-Plane RPOS packet")
    _, lon, lat, _, _, _, heading, _, east, _, south, *_ = _RPOS.unpack_from(datagram)
    yield _fix(t, lat, lon, heading, math.hypot(east, south) / KNOT_M_S)


class ForeFlightDecoder:
    """XGPS gives the track, which says little when slow, so a recent XATT's heading is preferred."""

    def __init__(self) -> None:
        self._attitude = -math.inf, 0.0

    def __call__(self, datagram: bytes, t: float) -> Iterator[Fix]:
        name, *fields = datagram.decode(errors="replace").strip("\0\r\n ").split(",")
        if name.startswith(("XGPS", "XATT")) and len(fields) > 5 and not any("." in field for field in fields):
            raise ValueError("the sender writes decimal commas; set it to decimal points")
        if name.startswith("XATT") and fields:
            self._attitude = t, float(fields[0])
        elif name.startswith("XGPS") and len(fields) >= 5:
            lon, lat, _, track, speed_m_s = map(float, fields[:5])
            heading = self._attitude[1] if t - self._attitude[0] < 2 else track if speed_m_s > 1 else None
            yield _fix(t, lat, lon, heading, speed_m_s / KNOT_M_S)
        elif not name.startswith("XTRA"):
            raise ValueError("not an XGPS packet")


def gdl90_checksum(message: bytes) -> int:
    """CRC-CCITT without the usual two zero bytes pushed through at the end."""
    return binascii.crc_hqx(message[:-2], 0) ^ int.from_bytes(message[-2:])


def decode_gdl90(datagram: bytes, t: float) -> Iterator[Fix]:
    for frame in filter(None, datagram.split(b"\x7e")):
        frame = re.sub(rb"\x7d(.)", lambda escape: bytes([escape[1][0] ^ 0x20]), frame, flags=re.DOTALL)
        message = frame[:-2]
        if not message or gdl90_checksum(message) != int.from_bytes(frame[-2:], "little"):
            raise ValueError("not a GDL90 frame, or a damaged one")
        if message[0] == _GDL90_OWN_SHIP and len(message) >= 28 and any(message[5:11]):
            lat, lon = (int.from_bytes(message[at : at + 3], signed=True) * _GDL90_DEGREE for at in (5, 8))
            speed_kt = int.from_bytes(message[14:16]) >> 4
            is_true = message[12] & 1  # a magnetic heading is of no use without the variation
            yield _fix(
                t, lat, lon, message[17] * 360 / 256 if is_true else None, None if speed_kt == 0xFFF else speed_kt
            )
