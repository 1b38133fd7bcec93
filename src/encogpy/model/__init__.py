"""From a table to predictions: the encoding, the network and the labels, kept together."""
