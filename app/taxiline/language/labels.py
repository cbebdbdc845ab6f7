"""What the model labels."""

INTENTS = (
    "answer", "request", "get_back_to_you", "new_frequency", "turn", "going_where", "inform", "hold",
    "who_at_location", "who_needs_help", "give_way", "question", "say_again", "go_to", "follow", "behind",
    "correction", "ready", "acknowledge", "going_to_destination", "pass", "set_squawk", "check_atis",
    "cross", "line_up", "takeoff", "land",
)  # fmt: skip
SLOTS = (
    "taxi_route", "from_whom", "to_whom", "runway", "request", "question", "vehicle", "vehicle_give_way",
    "vehicle_follow", "vehicle_pass", "vehicle_behind", "location_hold", "location_give_way", "spot", "gate", "atis",
    "direction", "squawk_code", "frequency", "aircraft_location",
)  # fmt: skip
# The command that a token belongs to. MENTION only sounds like one, STRUCK was corrected, PILOT tells who speaks.
CLAUSES = (
    "TAXI_TO", "HOLD_SHORT", "CROSS", "HOLD_POSITION", "CONTINUE", "GIVE_WAY", "FOLLOW", "LINE_UP", "TAKEOFF", "LAND",
    "BACKTRACK", "CANCEL_TAKEOFF", "CONTACT", "MENTION", "STRUCK", "PILOT",
)  # fmt: skip
TOKEN_LABELS = SLOTS + CLAUSES
CALL_LABELS = (*INTENTS, "pilot")
OUTSIDE, BEGIN, INSIDE = range(3)  # a callsign's IOB tags
INTENT_OF_VERB = {
    "TAXI_TO": "go_to", "VIA": "go_to", "CONTINUE": "go_to", "BACKTRACK": "go_to", "HOLD_SHORT": "hold",
    "HOLD_POSITION": "hold", "CROSS": "cross", "LINE_UP": "line_up", "TAKEOFF": "takeoff", "LAND": "land",
    "CONTACT": "new_frequency", "FOLLOW": "follow",
}  # fmt: skip
