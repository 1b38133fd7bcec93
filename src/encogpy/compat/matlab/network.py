"""The network object."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.matlab.division import DIVISIONS
from encogpy.compat.matlab.functions import TRANSFERS, transfer_name
from encogpy.compat.matlab.scaling import PROCESSES, Processing, minmax
from encogpy.compat.matlab.trainers import DEFAULTS, parameters_of
from encogpy.compat.matlab.values import Cell, Strict, Struct, matrix
from encogpy.graph.layers import BasicLayer
from encogpy.graph.randomizers import NguyenWidrowRandomizer
from encogpy.graph.structure import TAG_INPUT, TAG_OUTPUT
from encogpy.network import BasicNetwork
from encogpy.plan.limits import MAX_NEURONS
from encogpy.training.supervised.gradient import dot

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import ArrayLike

_stream: Generator | None = None


def rng(seed: int | None = None) -> None:
    """Seed the weights and divisions of networks that have no `seed`; numpy's own is untouched."""
    global _stream
    _stream = None if seed is None else np.random.default_rng(seed)


class Layer(Strict):
    _title = "a layer"

    def __init__(self, size: int, function: Any) -> None:
        self._size, self._function = size, transfer_name(function)
        self._built: BasicLayer | None = None

    @property
    def size(self) -> int:
        """Zero for an output layer that has not been configured."""
        return self._size

    @property
    def transferFcn(self) -> str:
        return self._function

    @transferFcn.setter
    def transferFcn(self, function: Any) -> None:
        self._function = transfer_name(function)
        if self._built is not None:
            self._built.activation = TRANSFERS[self._function]


class Port(Strict):
    """The input or the output, and how the network scales it."""

    _title = "an input or output"

    def __init__(self, names: Sequence[str]) -> None:
        self._fitted: Processing | None = None
        self._names: tuple[str, ...] = tuple(names)

    @property
    def size(self) -> int:
        return 0 if self._fitted is None else len(self._fitted.constants)

    @property
    def processFcns(self) -> tuple[str, ...]:
        return self._names

    @processFcns.setter
    def processFcns(self, names: Sequence[str]) -> None:
        given = [names] if isinstance(names, str) else names
        chosen = tuple(checks.one_of(name, "processFcns", *PROCESSES) for name in given)
        if self._fitted is not None and chosen != self._names:
            raise ValueError("processFcns can be changed only before the network is configured")
        self._names = chosen


class Network(Strict):
    """What `newff`, `feedforwardnet`, `fitnet` and `patternnet` return. Calling it is `sim`."""

    def __init__(
        self,
        layers: Sequence[Layer],
        processes: tuple[Sequence[str], Sequence[str]],
        functions: tuple[str, str, str],
        seed: int | Generator | None,
    ) -> None:
        self._layers = tuple(layers)
        self._input, self._output = map(Port, processes)
        self.trainFcn, self.performFcn, self.divideFcn = functions
        self._own_stream = None if seed is None else np.random.default_rng(seed)
        self._network: BasicNetwork | None = None
        self._ranges: Array = np.empty((0, 2))  # of the first layer's inputs

    def __call__(self, p: ArrayLike) -> Array:
        return sim(self, p)

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self._layers

    @property
    def numLayers(self) -> int:
        return len(self._layers)

    @property
    def input(self) -> Port:
        return self._input

    @property
    def output(self) -> Port:
        return self._output

    @property
    def inputs(self) -> tuple[Port]:
        return (self._input,)

    @property
    def outputs(self) -> tuple[Port | None, ...]:
        """Only the last layer has one."""
        return (*[None] * (self.numLayers - 1), self._output)

    @property
    def trainFcn(self) -> str:
        """Setting it resets `trainParam`."""
        return self._train_function

    @trainFcn.setter
    def trainFcn(self, name: str) -> None:
        self._train_function = checks.one_of(name, "trainFcn", *DEFAULTS)
        self._train_settings = parameters_of(self._train_function)

    @property
    def trainParam(self) -> Struct:
        return self._train_settings

    trainparam = trainParam  # the old toolbox took either

    @property
    def performFcn(self) -> str:
        return self._performance

    @performFcn.setter
    def performFcn(self, name: str) -> None:
        self._performance = checks.one_of(name, "performFcn", "mse", "sse", "crossentropy")

    @property
    def divideFcn(self) -> str:
        """Setting it resets `divideParam`."""
        return self._division

    @divideFcn.setter
    def divideFcn(self, name: str) -> None:
        self._division = checks.one_of(name or "dividetrain", "divideFcn", *DIVISIONS)
        self._shares = Struct(f"divideParam of {self._division}", DIVISIONS[self._division])

    @property
    def divideParam(self) -> Struct:
        return self._shares

    @property
    def network(self) -> BasicNetwork:
        """The encogpy network that holds the weights. It works on the scaled values, in rows."""
        if self._network is None:
            raise ValueError("the network has no sizes yet; use what train or configure returns")
        return self._network

    @property
    def IW(self) -> Cell:
        return Cell("IW", (self.numLayers, 1), {(0, 0): self._matrices()[0]})

    @property
    def LW(self) -> Cell:
        views = {(k + 1, k): view for k, view in enumerate(self._matrices()[1:])}
        return Cell("LW", (self.numLayers, self.numLayers), views)

    @property
    def b(self) -> Cell:
        layers = self.network.structure.layers[1:]
        views = {(k,): layer.parameters()[0].values[:, None] for k, layer in enumerate(layers)}
        return Cell("b", (self.numLayers,), views)

    def _matrices(self) -> list[Array]:
        return [each.parameters()[0].values.T for each in self.network.structure.synapses]

    def _generator(self) -> Generator:
        return self._own_stream or np.random.default_rng(_stream)

    def _copy(self) -> Self:
        """It shares the random stream, so that trainings from one blank network all differ."""
        return copy.deepcopy(self, {id(self._own_stream): self._own_stream})

    def _configure(self, p: Array, t: Array) -> None:
        self._input._fitted = inputs = Processing.fitted(self._input.processFcns, p)
        self._output._fitted = outputs = Processing.fitted(self._output.processFcns, t)
        last = self._layers[-1]
        last._size, last._built = len(outputs.kept), None
        if last.size == 1 and last.transferFcn == "softmax":
            last.transferFcn = "logsig"
        first = end = BasicLayer(len(inputs.kept), "linear", has_threshold=False)
        for layer in self._layers:
            layer._built = BasicLayer(layer.size, TRANSFERS[layer.transferFcn])
            end.add_next(layer._built)
            end = layer._built
        self._network = BasicNetwork()
        self._network.structure.retag({TAG_INPUT: first, TAG_OUTPUT: end})
        self._ranges = inputs.apply(minmax(p))
        self._initialise()

    def _initialise(self) -> None:
        self.network.reset(self._generator(), NguyenWidrowRandomizer(self._ranges))

    def _processing(self) -> tuple[Processing, Processing]:
        self.network  # noqa: B018 (it says why there is none)
        assert self._input._fitted is not None
        assert self._output._fitted is not None
        return self._input._fitted, self._output._fitted

    def __repr__(self) -> str:
        layers = ", ".join(f"{layer.size} {layer.transferFcn}" for layer in self._layers)
        return f"<net: {self._input.size} inputs, {layers}; {self.trainFcn}, {self.performFcn}>"


def checked(net: object) -> Network:
    if not isinstance(net, Network):
        hint = "; write net, tr = train(...)" if isinstance(net, tuple) else ""
        raise TypeError(f"net must be a network, got {type(net).__name__}{hint}")
    return net


def samples(net: Network, p: ArrayLike, t: ArrayLike) -> tuple[Array, Array]:
    """Finite inputs and targets that suit each other and the network."""
    inputs, targets = (
        matrix(p, "P", net.input.size or None),
        matrix(t, "T", net.output.size or None),
    )
    if inputs.shape[1] != targets.shape[1] or not (inputs.size and targets.size):
        raise ValueError(
            f"P and T need a column for each sample, got shapes {inputs.shape} and {targets.shape}"
        )
    checks.whole_number(len(inputs) + len(targets), "the rows of P and T", most=MAX_NEURONS)
    return checks.finite(inputs, "P", np.float64), checks.finite(targets, "T", np.float64)


def configure(net: Network, p: ArrayLike, t: ArrayLike) -> Network:
    """A copy with its sizes and scaling taken from these samples, and new weights."""
    net = checked(net)._copy()
    net.input._fitted = net.output._fitted = None
    net._configure(*samples(net, p, t))
    return net


def init(net: Network) -> Network:
    """A copy with new weights, by Nguyen and Widrow's method."""
    net = checked(net)._copy()
    if net.input.size:
        net._initialise()
    return net


def sim(net: Network, p: ArrayLike) -> Array:
    """A column of outputs for each column of inputs."""
    inputs, outputs = checked(net)._processing()
    scaled = inputs.apply(matrix(p, "P", len(inputs.constants)))
    if scaled.shape[1] == 1:  # one row has a shorter way through the engine
        return outputs.reverse(net.network.compute(scaled[:, 0])[:, None])
    return outputs.reverse(net.network.compute(scaled.T).T)


def perform(net: Network, t: ArrayLike, y: ArrayLike) -> float:
    """The network's `performFcn` of targets and outputs."""
    targets, outputs = (
        matrix(t, "T", checked(net).output.size or None),
        matrix(y, "Y", net.output.size or None),
    )
    if targets.shape != outputs.shape or not targets.size:
        raise ValueError(f"T and Y must have one shape, got {targets.shape} and {outputs.shape}")
    return performance(net.performFcn, targets, outputs)


def performance(function: str, targets: Array, outputs: Array) -> float:
    if function != "crossentropy":
        misses = (targets - outputs).ravel("K")
        return dot(misses, misses) / (misses.size if function == "mse" else 1)
    size, tiny = targets.size, np.finfo(np.float64).tiny
    if len(targets) == 1:
        targets, outputs = np.vstack([targets, 1 - targets]), np.vstack([outputs, 1 - outputs])
    return -float((targets * np.log(np.maximum(outputs, tiny))).sum()) / size
