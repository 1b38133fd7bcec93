"""`train`: an engine's trainer, watched by MATLAB's rules for stopping and recording."""

from __future__ import annotations

import math
import time
import warnings
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.matlab.division import divide
from encogpy.compat.matlab.network import Network, checked, performance, samples, sim
from encogpy.compat.matlab.trainers import trainer_for
from encogpy.compat.matlab.values import Struct
from encogpy.graph.layers import BasicLayer
from encogpy.network import BasicNetwork
from encogpy.training.history import StopReason
from encogpy.training.supervised.gradient import dot

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def train(net: Network, p: ArrayLike, t: ArrayLike, *, nargout: int = 2) -> Any:
    """`net, tr`: a trained copy of the network, and the record of its training.

    With `nargout=1` it returns the network alone, and with 4, `net, tr, Y, E`.
    """
    checks.whole_number(nargout, "nargout", most=4)
    net = checked(net)._copy()
    inputs, targets = samples(net, p, t)
    if not net.input.size:
        net._configure(inputs, targets)
    if net.trainFcn in ("trainlm", "trainbr") and net.performFcn == "crossentropy":
        warnings.warn(
            f"{net.trainFcn} needs a squared error, so performFcn is now mse", stacklevel=2
        )
        net.performFcn = "mse"
    results: tuple[Any, ...] = net, _Training(net, inputs, targets).run()
    if nargout > 2:
        outputs = sim(net, inputs)
        results += outputs, targets - outputs
    return net if nargout == 1 else results[:nargout]


class _Training:
    """One call of `train`. `_division` lists the training, the validation and the test samples."""

    def __init__(self, net: Network, inputs: Array, targets: Array) -> None:
        self._net, settings = net, net.trainParam
        self._epochs, self._max_fail, self._seconds, self._goal, self._min_grad = (
            _limit(settings, name) for name in ("epochs", "max_fail", "time", "goal", "min_grad")
        )
        shown = settings.showCommandLine and settings.show == settings.show  # NaN shows nothing
        self._show = _limit(settings, "show") if shown else 0
        self._division = divide(net.divideFcn, net.divideParam, inputs.shape[1], net._generator())
        if net.trainFcn == "trainbr" and not self._max_fail:  # it needs no validation samples
            self._division[:2] = np.union1d(*self._division[:2]), np.arange(0)
        inputs = net._processing()[0].apply(inputs)
        (rows, ideals), self._held_out = (
            (inputs.T[part], targets.T[part])
            for part in (self._division[0], np.concatenate(self._division[1:]))
        )
        is_entropy = net.performFcn == "crossentropy"
        if is_entropy and net.output.processFcns:
            raise ValueError("crossentropy needs unscaled targets; use patternnet")
        self._scale = {"mse": 1, "sse": ideals.size, "crossentropy": 1 / len(targets)}[
            net.performFcn
        ]
        self._trainer = trainer_for(net.trainFcn, settings, self._scale)(
            _in_target_units(net),
            rows,
            ideals,
            loss="cross_entropy" if is_entropy else "squared_error",
            check_ideals=False,
        )
        self._series: dict[str, list[float]] = defaultdict(list)
        self._best, self._best_epoch, self._best_score = net.network.weights.copy(), 0, math.inf
        self._failures, self._stop, self._start = 0, "", time.perf_counter()

    def run(self) -> Struct:
        if not self._record_epoch(self._trainer):
            progress = None if self._net.trainParam.showWindow else False
            epochs = math.ceil(min(self._epochs, 2**62))
            history = self._trainer.run(epochs, callback=self._record_epoch, progress=progress)
            diverged = history.stop_reason == StopReason.DIVERGED
            self._stop = self._stop or (
                "Training diverged." if diverged else "No further progress."
            )
        if self._show:
            print(f"{self._net.trainFcn}: {self._stop}")
        self._net.network.weights = self._best
        series = {name: np.array(values) for name, values in self._series.items()}
        best = {f"best_{k}": float(series[k][self._best_epoch]) for k in ("perf", "vperf", "tperf")}
        fields = {
            "trainFcn": self._net.trainFcn,
            "performFcn": self._net.performFcn,
            "divideFcn": self._net.divideFcn,
            "stop": self._stop,
            "goal": self._goal,
            "num_epochs": len(series["epoch"]) - 1,
            "best_epoch": self._best_epoch,
            **dict(zip(("trainInd", "valInd", "testInd"), self._division, strict=True)),
        }
        return Struct("tr", fields | best | series)

    def _record_epoch(self, trainer: Any) -> bool:
        """Record an epoch, and say whether to stop."""
        net, function, gradient = self._net, self._net.trainFcn, trainer.gradient
        perf, length = self._scale * trainer.error, self._scale * math.sqrt(dot(gradient, gradient))
        vperf, tperf = self._held_out_performances()
        validates = len(self._division[1]) > 0
        score = vperf if validates else perf
        if score < self._best_score or (function == "trainbr" and not validates):
            self._best_score, self._best_epoch, self._failures = score, trainer.epoch, 0
            self._best = trainer.network.weights[: self._best.size].copy()
        elif validates and score > self._best_score:
            self._failures += 1
        entry = {
            "epoch": trainer.epoch,
            "time": time.perf_counter() - self._start,
            "perf": perf,
            "vperf": vperf,
            "tperf": tperf,
            "gradient": length,
            "val_fail": self._failures,
        }
        if function.startswith("traingd"):
            entry["lr"] = trainer.learning_rate / self._scale
        elif function in ("trainlm", "trainbr"):
            entry["mu"] = trainer.damping
        if function == "trainbr":
            entry["gamk"] = trainer.effective_parameters if trainer.epoch else self._best.size
        for name, value in entry.items():
            self._series[name].append(value)
        self._stop = self._why_stop(entry)
        if self._show and (self._stop or trainer.epoch % self._show == 0):
            print(
                f"{function}: epoch {trainer.epoch}/{self._epochs:g}, {net.performFcn} "
                f"{perf:g}/{self._goal:g}, gradient {length:g}/{self._min_grad:g}"
            )
        return bool(self._stop)

    def _held_out_performances(self) -> tuple[float, float]:
        """On the validation and the test samples, which share one pass."""
        (rows, ideals), network = self._held_out, self._trainer.network
        if not len(rows):
            return math.nan, math.nan
        # The rows were checked once; `compute` would check them again at every epoch.
        outputs = network.engine.forward(network.weights, rows)
        function, cut = self._net.performFcn, len(self._division[1])
        return (
            performance(function, ideals[:cut].T, outputs[:cut].T) if cut else math.nan,
            performance(function, ideals[cut:].T, outputs[cut:].T) if cut < len(rows) else math.nan,
        )

    def _why_stop(self, entry: dict[str, Any]) -> str:
        tests = (
            (entry["perf"] <= self._goal, "Performance goal met."),
            (entry["epoch"] >= self._epochs, "Maximum epoch reached."),
            (entry["time"] >= self._seconds, "Maximum time elapsed."),
            (entry["gradient"] <= self._min_grad, "Minimum gradient reached."),
            ("mu" in entry and entry["mu"] >= self._net.trainParam.mu_max, "Maximum MU reached."),
            (self._failures >= max(self._max_fail, 1), "Validation stop."),
        )
        return next((reason for met, reason in tests if met), "")


def _limit(settings: Struct, name: str) -> float:
    value = settings[name]
    return math.inf if value == math.inf else checks.number(value, f"trainParam.{name}", least=0)


def _in_target_units(net: Network) -> BasicNetwork:
    """A copy, with a frozen last layer that undoes the targets' scaling if there is any.

    MATLAB measures errors in the targets' own units, so a wide-ranging target counts for more.
    """
    network, processing = net.network.clone(), net._processing()[1]
    if processing.names:
        count = network.output_count
        network.add_layer(layer := BasicLayer(net.output.size, "linear"))
        weights = network.structure.synapses[-1].parameters()[0].values
        weights[:] = 0
        weights[np.arange(count), processing.kept] = 1 / processing.line.gain[:, 0]
        layer.threshold = processing.reverse(np.zeros((count, 1)))[:, 0]
        network.frozen[net.network.weights.size :] = True
    return network
