"""Live positions over UDP."""

import math
import socket
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from taxiline.errors import InputError
from taxiline.events import Fault, Fix
from taxiline.position.protocols import RPOS_REQUEST, Decoder, ForeFlightDecoder, decode_gdl90, decode_rpos

USUAL_PORTS = {"xplane": 49000, "xgps": 49002, "gdl90": 4000}
ASK_EVERY_S = 2.0  # X-Plane forgets us when it restarts
MAX_FIXES_A_SECOND = 50


class Feed:
    """X-Plane is asked; the others are listened for, on loopback unless the address names another interface."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            if parts.scheme not in USUAL_PORTS:
                raise ValueError(f"a feed begins with {', '.join(f'{scheme}://' for scheme in USUAL_PORTS)}")
            self._address = parts.hostname or "127.0.0.1", parts.port or USUAL_PORTS[parts.scheme]
            self._asks = parts.scheme == "xplane"
            self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            (self._socket.connect if self._asks else self._socket.bind)(self._address)
        except (OSError, ValueError) as error:
            raise InputError(f"{url}: {getattr(error, 'strerror', None) or error}") from error
        self._socket.settimeout(0.2)
        decoders: dict[str, Decoder] = {"xplane": decode_rpos, "xgps": ForeFlightDecoder(), "gdl90": decode_gdl90}
        self._decode = decoders[parts.scheme]

    def events(self, now: Callable[[], float], stopped: Callable[[], bool]) -> Iterator[Fix | Fault]:
        asked_t = fixed_t = -math.inf
        faulty = False
        with self._socket:
            while not stopped():
                try:
                    if self._asks and now() - max(asked_t, fixed_t) > ASK_EVERY_S:
                        asked_t = now()
                        self._socket.send(RPOS_REQUEST)
                    fixes = list(self._decode(self._socket.recv(4096), now()))
                except OSError:  # a timeout, or nobody listens yet
                    continue
                except ValueError as error:
                    if not faulty and now() - fixed_t > ASK_EVERY_S:
                        faulty = True
                        yield Fault(now(), "position", str(error)[:80])
                    continue
                if fixes and faulty:
                    faulty = False
                    yield Fault(now(), "position")
                if fixes and fixes[-1].t - fixed_t >= 1 / MAX_FIXES_A_SECOND:
                    fixed_t = fixes[-1].t
                    yield fixes[-1]
