"""What a network is made of: layers, synapses, and the structure that holds them."""
