"""The state in a few words, for a pilot to read at a glance."""

from taxiline.airport.layout import Layout
from taxiline.guidance.route import holds_ahead
from taxiline.guidance.state import State


def next_step(state: State, layout: Layout) -> str:
    """The nearest turn or closed hold, with its distance."""
    route, progress = state.route, state.progress
    if not route or progress.off_route or progress.finished:
        return ""
    holds = holds_ahead(route, state.clearance, layout, progress.entered_m)
    steps = [(c.hold_m - progress.along_m, f"Hold short {c.runway.name}") for c, permission in holds if not permission]
    steps += [
        (stop.along_m - progress.along_m, f"Hold short {stop.order.name}")
        for stop in route.stops
        if stop.order in state.clearance.hold_shorts
    ]
    if turn := route.next_turn(progress.along_m):
        taxiway, side, distance_m = turn
        steps.append((distance_m, f"{(side or 'straight').capitalize()} on {taxiway}"))
    if not steps:
        return ""
    distance_m, what = min(steps)
    return f"{what}  {max(0, round(distance_m, -1)):.0f} m"


def standing_orders(state: State) -> list[str]:
    clearance = state.clearance
    orders = ["Hold position"] * clearance.hold_position
    orders += [
        f"{p.verb.replace('_', ' ').capitalize()} {p.end}" + f" at {p.at}" * bool(p.at) for p in clearance.permissions
    ]
    orders += [f"Hold short {order.name}".strip() for order in clearance.hold_shorts]
    if clearance.yielding:
        orders.append(clearance.yielding.verb.replace("_", " ").capitalize())
    if clearance.frequency:
        orders.append(f"Contact {clearance.frequency}")
    if state.route and state.route.reason:
        orders.append(f"Route {state.route.status}: {state.route.reason}")
    return orders
