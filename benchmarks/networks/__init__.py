"""The peers for feedforward and recurrent networks."""
