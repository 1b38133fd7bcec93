"""A radial basis network fits a surface: k-means, least squares, and then every parameter."""

import numpy as np

import encogpy as eg

points = np.random.default_rng(0).uniform(-3, 3, (600, 2))
heights = np.sinc(np.hypot(*points.T) / 1.5)

network = eg.RadialBasisPattern(input_count=2, hidden=16, output_count=1).generate(seed=0)
eg.place_centers(network, points)
solver = eg.LeastSquares(network, points, heights)
solver.iteration()
print(f"output weights solved:    error {(solved := solver.error):.1e}")

trainer = eg.LevenbergMarquardt(network, points, heights)
trainer.run(100)
print(f"centres and widths tuned: error {trainer.error:.1e}")
assert trainer.error < solved / 10
