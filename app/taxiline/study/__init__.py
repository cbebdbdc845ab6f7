"""Scenarios, measures, exports and reports."""
