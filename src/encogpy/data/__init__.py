"""Tables, and their way to and from the numbers that a network reads."""
