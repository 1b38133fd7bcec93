"""Self-organising maps, and the stages of a radial basis network."""
