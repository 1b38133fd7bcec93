"""Trainers, the loop that they share, and the sources of their data."""
