"""All the commands of one call."""

from collections.abc import Iterator

from taxiline.events import Command, Verb
from taxiline.language.runway_orders import runway_orders
from taxiline.language.taxi_orders import destination, route
from taxiline.language.wording import Order, Wording
from taxiline.phraseology.alphabet import DIGIT_WORDS

_WITHOUT_A_PLACE: tuple[Verb, ...] = ("GIVE_WAY", "FOLLOW", "CONTINUE")
_UNITS = {"tower", "ground", "apron", "ramp", "approach", "radar"}


def _harmless_orders(call: Wording) -> Iterator[Order]:
    """They open and close nothing, so they rest on the model alone."""
    for verb in _WITHOUT_A_PLACE:
        yield from (call.order(verb, run) for run in call.runs(verb) if max(call.chance(verb, i) for i in run) > 0.8)
    frequencies = [i for i in call.usable("MHZ") if max(call.chance("CONTACT", i), call.chance("frequency", i)) > 0.5]
    # "Point seven" alone is a frequency only after "ground" or the like.
    frequencies = [
        i
        for i in frequencies
        if call.items[i].text[0] != "." or not _UNITS.isdisjoint(map(call.word, range(i - 3, i))) or i < 2
    ]
    if frequencies:
        item = call.items[frequencies[-1]]
        yield Order(Command("CONTACT", name=item.text), [item.span])
    elif call.tagged.call_chances["new_frequency"] > 0.5:
        # "Tower, Acme 12" is a first call, whereas "departure, Acme 12" repeats a hand-off.
        handoffs = (run for run in call.runs("CONTACT") if set(map(call.word, run)) - {*_UNITS, *DIGIT_WORDS, ""})
        yield from (call.order("CONTACT", run) for run in handoffs)


def _is_redundant(command: Command, others: list[Command]) -> bool:
    if command.verb == "CONTINUE":
        return any(other.verb in ("VIA", "TAXI_TO") for other in others)
    if command.verb == "GIVE_WAY":  # "behind the Airbus, line up" is one order
        return any(other.verb == "LINE_UP" and other.conditional for other in others)
    return not command.name and any(other.verb == command.verb and other.name for other in others)


def orders_in(call: Wording) -> list[Order]:
    """In spoken order, each once."""
    orders = [*runway_orders(call), *destination(call), *route(call), *_harmless_orders(call)]
    commands = [order.command for order in orders]
    unique: dict[str, Order] = {}
    for order in sorted(orders, key=lambda order: min(span.start for span in order.spans)):
        if not _is_redundant(order.command, commands):
            unique.setdefault(str(order.command), order)
    return list(unique.values())
