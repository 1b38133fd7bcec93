"""What a backend runs: operations, activations, losses and update rules, as plain data."""
