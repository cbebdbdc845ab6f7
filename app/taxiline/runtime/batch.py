"""Runs files as fast as they can be read."""

import heapq
from collections.abc import Iterable, Iterator

from taxiline.events import Fix, Input, Output, Tick
from taxiline.guidance.guide import POSITION_LOST_S
from taxiline.radio.audio_file import blocks
from taxiline.radio.segmenter import Transmission, transmissions
from taxiline.radio.transcript_file import TypedCall
from taxiline.runtime.listener import Listener
from taxiline.runtime.session import Session
from taxiline.runtime.sources import Recording, Sources


def _with_ticks(fixes: list[Fix]) -> Iterator[Fix | Tick]:
    for fix, following in zip(fixes, [*fixes[1:], fixes[-1]], strict=True):
        yield fix
        if following.t > (lost_t := fix.t + POSITION_LOST_S + 0.1):
            yield Tick(lost_t)


def run_files(session: Session, sources: Sources, listener: Listener) -> Iterator[Input | Output]:
    radio, position = sources.radio, sources.position
    assert isinstance(radio, Recording | list) and isinstance(position, list)
    listener.load(speech=isinstance(radio, Recording))
    calls: Iterable[TypedCall | Transmission] = (
        transmissions(blocks(radio.path, radio.channel), sources.start_t) if isinstance(radio, Recording) else radio
    )
    in_order: Iterable[Fix | Tick | TypedCall | Transmission] = heapq.merge(
        _with_ticks(position), calls, key=lambda item: item.cut_t if isinstance(item, Transmission) else item.t
    )
    for item in in_order:
        if isinstance(item, Transmission):
            meanings = listener.hear(item.samples, session.context(), session.can_taxi)
            yield from session.feed_calls(item.cut_t, item.start_t, item.end_t, meanings, item.samples)
        elif isinstance(item, TypedCall):
            yield from session.feed_calls(
                item.t, item.t, item.t, listener.interpret(item.text, session.context()), None
            )
        else:
            yield from session.feed(item)
