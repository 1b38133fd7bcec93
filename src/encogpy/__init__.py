"""The classic neural networks, right and very fast."""
