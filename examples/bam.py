"""A bidirectional associative memory as a code book that forgives a typing mistake."""

import numpy as np

import encogpy as eg

CODES = {"Lisbon": "LIS", "Zurich": "ZRH", "Ottawa": "YOW"}

# Letters get random patterns, since a memory confuses patterns that are much alike.
ALPHABET = np.random.default_rng(0).choice([-1, 1], (128, 32))


def encode(text):
    return ALPHABET[list(text.encode("ascii"))].ravel()


def decode(state):
    return "".join(map(chr, (state.reshape(-1, 32) @ ALPHABET.T).argmax(axis=1)))


memory = eg.BAMPattern(f1_count=6 * 32, f2_count=3 * 32).generate()
for city, code in CODES.items():
    memory.logic.add_pattern(encode(city), encode(code))

for side, typed, expected in [("f1", "Zurick", "Zurich"), ("f2", "YOU", "Ottawa")]:
    found = memory.logic.recall(**{side: encode(typed)})
    city, code = decode(found.f1), decode(found.f2)
    print(f"{typed:6} -> {city}, {code}")
    assert (city, code) == (expected, CODES[expected])
