"""The wiring: sources, the model worker, the event loop, logs and settings."""
