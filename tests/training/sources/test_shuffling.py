from collections import Counter

import numpy as np

from encogpy.training.sources import shuffling


def test_a_long_shuffle_takes_each_row_once(monkeypatch):
    monkeypatch.setattr(shuffling, "_SHUFFLED_AT_ONCE", 7)
    monkeypatch.setattr(shuffling, "_MOST_PILES", 5)
    found = shuffling.orders(np.random.default_rng(0), 2, 300)
    assert np.sort(found).tolist() == [list(range(300))] * 2
    assert found[0].tolist() != found[1].tolist()


def test_piles_make_every_order_as_likely(monkeypatch):
    monkeypatch.setattr(shuffling, "_SHUFFLED_AT_ONCE", 2)
    rng, order, seen = np.random.default_rng(0), np.empty(3, int), Counter()
    for _ in range(3000):
        shuffling._shuffle_in_piles(rng, order)
        seen[tuple(order)] += 1
    assert len(seen) == 6
    assert sum((count - 500) ** 2 / 500 for count in seen.values()) < 20.5  # chi squared, at 0.1%
