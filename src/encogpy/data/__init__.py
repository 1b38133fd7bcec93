"""Scalers, encoders and metrics: the way to and from the numbers that a network reads."""
