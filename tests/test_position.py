import socket
import struct
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxiline.errors import InputError
from taxiline.events import Fix
from taxiline.position.feed import Feed
from taxiline.position.protocols import ForeFlightDecoder, decode_gdl90, decode_rpos, gdl90_checksum
from taxiline.position.track_file import read_track
from taxiline.radio.transcript_file import read_transcript

RPOS = struct.pack("<4sc3d10f", b"RPOS", b"4", -97.03, 32.9, 180, 2, 0, 270, 0, -3, 0, 4, 0, 0, 0)


def gdl90(lat, lon):
    position = b"".join(round(x * 2**23 / 180).to_bytes(3, signed=True) for x in (lat, lon))
    message = b"\x0a\0\x7e\x7d\1" + position + b"\0\x03\xa9\x00\xa0\0\xc0\1" + b"N123AB  \0"
    framed = message + gdl90_checksum(message).to_bytes(2, "little")
    return b"\x7e" + framed.replace(b"\x7d", b"\x7d\x5d").replace(b"\x7e", b"\x7d\x5e") + b"\x7e"


def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def first_event(feed):
    deadline = time.monotonic() + 20
    return next(feed.events(time.monotonic, lambda: time.monotonic() > deadline))


def test_the_gdl90_checksum_of_the_specification():
    assert gdl90_checksum(bytes.fromhex("008141DBD00802")) == 0x8BB3


@pytest.mark.parametrize(
    ("scheme", "datagram"), [("xgps", b"XGPSSim,-97.03,32.9,180.0,270.0,5.0"), ("gdl90", gdl90(32.9, -97.03))]
)
def test_feeds_that_are_listened_for(scheme, datagram):
    feed = Feed(f"{scheme}://:{(port := free_port())}")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as simulator:
        simulator.sendto(datagram, ("127.0.0.1", port))
    fix = first_event(feed)
    assert (fix.lat, fix.lon, fix.heading_deg, round(fix.groundspeed_kt)) == pytest.approx(
        (32.9, -97.03, 270, 10), abs=1e-4
    )


def test_xplane_is_asked_at_a_typed_host():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as simulator:
        simulator.bind(("127.0.0.1", 0))
        simulator.setblocking(False)

        def answer():
            try:
                request, asker = simulator.recvfrom(64)
            except BlockingIOError:
                return False
            simulator.sendto(RPOS, asker)
            return request != b"RPOS\x0010\x00"

        fix = next(Feed(f"xplane://127.0.0.1:{simulator.getsockname()[1]}").events(time.monotonic, answer))
    assert (fix.lat, fix.lon, fix.heading_deg, fix.groundspeed_kt) == (32.9, -97.03, 270, 9.72)


def test_decimal_commas_are_refused_with_that_cause():
    feed = Feed(f"xgps://127.0.0.1:{(port := free_port())}")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as simulator:
        simulator.sendto(b"XGPSSim,-97,03,32,9,180,0,270,0,5,0", ("127.0.0.1", port))
    assert "decimal commas" in first_event(feed).text


@given(st.sampled_from([RPOS, gdl90(1, 1), b"XGPS1,1.0,1.0,1.0,1.0,1.0"]), st.integers(0, 70), st.binary(max_size=9))
def test_a_damaged_datagram_gives_a_possible_position_or_a_cause(datagram, at, patch):
    for decode in decode_rpos, decode_gdl90, ForeFlightDecoder():
        try:
            assert all(abs(fix.lat) <= 90 for fix in decode(datagram[:at] + patch + datagram[at + len(patch) :], 0))
        except ValueError as error:
            assert str(error)


@pytest.mark.parametrize(
    "text",
    [
        "time,lat,lon\n1,32.9,-97.03\n2.5,32.91,-97.04\n",
        "\ufeffMy taxi\r\n\r\nTime (s);Latitude;LONGITUDE\r\n1;32,9;-97,03\r\n;;\r\n2,5;32,91;-97,04\r\n",
        'lon\tlat\ttimestamp\tnote\n-97.04\t32.91\t0:00:02.5\t"a, b"\n\t\t2\n-97.03\t32.9\t1970-01-01T00:00:01Z\t\n',
    ],
)
def test_tracks_as_people_save_them(tmp_path, text):
    (tmp_path / "track.csv").write_bytes(text.encode())
    assert read_track(tmp_path / "track.csv") == [Fix(1, 32.9, -97.03), Fix(2.5, 32.91, -97.04)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,32,9,-97,03", "decimal commas"),
        ("1,95,0", "out of range"),
        ("1,x,0", "not a number"),
        ("1,32.9", "cut off"),
        ("", "no positions"),
    ],
)
def test_a_bad_track_names_the_cause(tmp_path, rows, cause):
    (tmp_path / "track.csv").write_text(f"time,lat,lon\n{rows}")
    with pytest.raises(InputError, match=cause):
        read_track(tmp_path / "track.csv")


def test_typed_calls_keep_their_commas(tmp_path):
    (tmp_path / "radio.csv").write_text("time,text\n3,United 1, taxi via K, L\n")
    assert read_transcript(tmp_path / "radio.csv") == [(3, "United 1, taxi via K, L")]
