"""From simulator feeds and track files to fixes."""
