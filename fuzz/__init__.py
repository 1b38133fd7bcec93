"""Damaged files for encogpy's own readers: `python -m fuzz SECONDS`."""
