"""Training and prediction with feedforward and recurrent networks."""
