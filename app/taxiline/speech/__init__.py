"""From a transmission and its context to words."""
