"""The peers for maps, and for the stages of a radial basis network."""
