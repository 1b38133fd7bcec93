"""Trainers that need only a score, and no gradient."""
