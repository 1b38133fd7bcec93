"""What a network is made of: activations, layers, synapses, and the structure that holds them."""
