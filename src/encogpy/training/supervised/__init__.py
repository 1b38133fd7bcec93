"""Trainers that learn from inputs and ideals."""
