"""MATLAB's scaling of targets too: premnmx before training, and postmnmx on the outputs."""

import numpy as np

from encogpy.compat.matlab import minmax, newff, postmnmx, premnmx, sim, train, tramnmx

speeds = np.linspace(20, 130, 23)  # km/h
distances = speeds / 3.6 + speeds**2 / 180  # metres to stop

pn, minp, maxp, tn, mint, maxt = premnmx(speeds, distances)
net = newff(minmax(pn), [4, 1], ["tansig", "purelin"], "trainlm", seed=0)
net.trainParam.goal = 1e-7
net, tr = train(net, pn, tn)

answer = postmnmx(sim(net, tramnmx([[72]], minp, maxp)), mint, maxt).item()
print(f"After {tr.num_epochs} epochs: a car at 72 km/h stops in {answer:.1f} m")
assert abs(answer - 48.8) < 0.2
