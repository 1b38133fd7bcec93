"""Patterns: recipes that build a kind of network, with its tags, properties and logic."""
