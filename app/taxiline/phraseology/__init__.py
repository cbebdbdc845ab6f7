"""How letters, numbers and callsigns are said on the radio."""
