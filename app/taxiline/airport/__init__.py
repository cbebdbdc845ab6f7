"""Importers, the stored airport and its graph, in local metres."""
