"""A Hopfield network stores five pictures, and restores each from a distorted copy.

The pictures are those of Encog's Hopfield example, by Jeff Heaton.
"""

import numpy as np

import encogpy as eg

STORED = """
O.O.O.O.O.  OO..OO..OO  OOOOO.....  O..O..O..O  OOOOOOOOOO
.O.O.O.O.O  OO..OO..OO  OOOOO.....  .O..O..O..  O........O
O.O.O.O.O.  ..OO..OO..  OOOOO.....  ..O..O..O.  O.OOOOOO.O
.O.O.O.O.O  ..OO..OO..  OOOOO.....  O..O..O..O  O.O....O.O
O.O.O.O.O.  OO..OO..OO  OOOOO.....  .O..O..O..  O.O.OO.O.O
.O.O.O.O.O  OO..OO..OO  .....OOOOO  ..O..O..O.  O.O.OO.O.O
O.O.O.O.O.  ..OO..OO..  .....OOOOO  O..O..O..O  O.O....O.O
.O.O.O.O.O  ..OO..OO..  .....OOOOO  .O..O..O..  O.OOOOOO.O
O.O.O.O.O.  OO..OO..OO  .....OOOOO  ..O..O..O.  O........O
.O.O.O.O.O  OO..OO..OO  .....OOOOO  O..O..O..O  OOOOOOOOOO
"""
DISTORTED = """
..........  OOO.O....O  OOOOO.....  O..OOOO..O  OOOOOOOOOO
..........  .O..OOO.OO  O...O.OOO.  OO..OOOO..  O........O
..........  ..O.O.OO.O  O...O.OOO.  OOO..OOOO.  O........O
..........  .OOO...O..  O...O.OOO.  OOOO..OOOO  O........O
..........  OO..O..OOO  OOOOO.....  .OOOO..OOO  O...OO...O
.O.O.O.O.O  .O.OOO...O  .....OOOOO  ..OOOO..OO  O...OO...O
O.O.O.O.O.  O.OO..O..O  .OOO.O...O  O..OOOO..O  O........O
.O.O.O.O.O  ...O.OOO..  .OOO.O...O  OO..OOOO..  O........O
O.O.O.O.O.  OO.OOO..O.  .OOO.O...O  OOO..OOOO.  O........O
.O.O.O.O.O  .O..O..OOO  .....OOOOO  OOOO..OOOO  OOOOOOOOOO
"""


def read(sheet):
    """A row of 100 booleans for each picture."""
    pictures = zip(*(line.split() for line in sheet.strip().splitlines()), strict=True)
    return np.array([list("".join(picture)) for picture in pictures]) == "O"


def show(rows):
    for lines in np.where(rows > 0, "O", ".").reshape(-1, 10, 10).swapaxes(0, 1):
        print("  ".join(map("".join, lines)))


stored, distorted = read(STORED), read(DISTORTED)
memory = eg.HopfieldPattern(neuron_count=100).generate()
memory.logic.add_pattern(stored)

for title, probes, expected in [("Stored", stored, 1), ("Distorted", distorted, 2)]:
    states, cycles, stable = memory.logic.recall(probes, max_cycles=100)
    print(f"\n{title}:")
    show(probes)
    print(f"Recalled, after {cycles} cycles:")
    show(states)
    assert stable.all()
    assert (cycles == expected).all()
    assert ((states > 0) == stored).all()

# The same for one picture, as a state that the network holds, and whose energy falls.
memory.logic.current_state = distorted[0]
before = memory.logic.calculate_energy()
cycles = memory.logic.run_until_stable(100)
after = memory.logic.calculate_energy()
print(f"\nIn {cycles} cycles the first picture's energy goes from {before:g} to {after:g}")
assert after < before
