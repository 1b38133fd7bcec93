"""A classic MATLAB program, line for line: newff and traingdx tell the iris species apart."""

from pathlib import Path

import numpy as np

from encogpy.compat.matlab import ind2vec, minmax, newff, premnmx, sim, train, tramnmx, vec2ind

table = np.loadtxt(Path(__file__).parent / "data" / "iris.csv", str, delimiter=",", skiprows=1)
features = table[:, :4].astype(float).T  # one flower in each column
classes = np.unique(table[:, 4], return_inverse=True)[1] + 1
first = np.arange(150) % 50 < 25  # half of each species

inputs, low, high = premnmx(features[:, first])
net = newff(minmax(inputs), [10, 3], ["logsig", "purelin"], "traingdx", seed=0)
net.trainParam.show = 50
net.trainParam.epochs = 500
net.trainParam.goal = 0.01
net.trainParam.lr = 0.01
net, tr = train(net, inputs, ind2vec(classes[first]))

outputs = sim(net, tramnmx(features[:, ~first], low, high))
accuracy = np.mean(vec2ind(outputs) == classes[~first])
print(f"{tr.stop} mse {tr.best_perf:.4f} after {tr.num_epochs} epochs")
print(f"{accuracy:.1%} of the flowers held back are recognised")
assert accuracy > 0.93
