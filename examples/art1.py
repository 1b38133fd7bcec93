"""ART1 sorts animals by their traits, into more categories the more vigilant it is."""

import encogpy as eg

TRAITS = ["fur", "milk", "four legs", "feathers", "beak", "flies", "eggs", "swims", "fins", "gills"]
ANIMALS = {
    "cat": {"fur", "milk", "four legs"},
    "sparrow": {"feathers", "beak", "flies", "eggs"},
    "trout": {"eggs", "swims", "fins", "gills"},
    "otter": {"fur", "milk", "four legs", "swims"},
    "ostrich": {"feathers", "beak", "eggs"},
    "duck": {"feathers", "beak", "flies", "eggs", "swims"},
    "guppy": {"swims", "fins", "gills"},
}
rows = [[trait in traits for trait in TRAITS] for traits in ANIMALS.values()]

for vigilance, expected in [(0.6, [0, 1, 2, 0, 1, 1, 2]), (0.9, [0, 1, 2, 3, 1, 4, 2])]:
    network = eg.ART1Pattern(input_count=10, output_count=8, vigilance=vigilance).generate()
    categories = network.logic.learn(rows)
    print(f"Vigilance {vigilance}")
    for category in range(network.logic.used.sum()):
        members = [name for name, k in zip(ANIMALS, categories, strict=True) if k == category]
        shared = [t for t, on in zip(TRAITS, network.logic.top_down[category], strict=True) if on]
        print(f"  {', '.join(members)}: {', '.join(shared)}")
    assert categories.tolist() == expected
