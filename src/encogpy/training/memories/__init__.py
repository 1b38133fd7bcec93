"""Trainers of associative memories."""
