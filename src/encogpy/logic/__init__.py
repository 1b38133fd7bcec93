"""Logics: the ways in which a network's structure can be run."""
