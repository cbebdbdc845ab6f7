"""From words to speaker, callsign, intents, slots and commands."""
