"""Taxiline hears taxi clearances and guides along them. For simulation and research, not real navigation."""
