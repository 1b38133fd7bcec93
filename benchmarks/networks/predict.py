"""Prediction in other libraries, from a numpy array to a numpy array."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.networks.arrays import (
    in_best_blocks,
    jax_forward,
    load_jax,
    load_torch,
    numpy_forward,
    torch_forward,
)
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.networks.problems import Problem


def with_onnx_runtime(problem: Problem, threads: int) -> Entry:
    import onnxruntime
    from onnx import NodeProto, TensorProto, helper, numpy_helper

    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []
    for depth, layer in enumerate(problem.layers, 1):
        names = [f"matrix{depth}", f"thresholds{depth}"]
        constants += map(numpy_helper.from_array, layer, names)
        activation = "Tanh" if depth < len(problem.layers) else "Sigmoid"
        nodes.append(helper.make_node("Gemm", [f"layer{depth - 1}", *names], [f"sums{depth}"]))
        nodes.append(helper.make_node(activation, [f"sums{depth}"], [f"layer{depth}"]))
    real = helper.np_dtype_to_tensor_dtype(problem.inputs.dtype)
    first = helper.make_tensor_value_info("layer0", real, problem.inputs.shape)
    last = helper.make_tensor_value_info(nodes[-1].output[0], real, problem.ideals.shape)
    model = helper.make_model(
        helper.make_graph(nodes, "network", [first], [last], constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    return Entry.of(partial(session.run, [last.name], {first.name: problem.inputs}))


def with_jax(problem: Problem, threads: int) -> Entry:
    jax = load_jax(threads)
    layers = jax.device_put(problem.layers)
    predict = jax.jit(partial(jax_forward, jax, layers))
    predict(problem.inputs).block_until_ready()
    return Entry.of(lambda: np.asarray(predict(problem.inputs)))


def with_torch(problem: Problem, threads: int) -> Entry:
    torch = load_torch(threads)
    layers = [
        (torch.tensor(matrix), torch.tensor(thresholds)) for matrix, thresholds in problem.layers
    ]
    return _in_blocks(problem, lambda rows: torch_forward(layers, torch.from_numpy(rows)).numpy())


def with_scikit_learn(problem: Problem, threads: int) -> Entry:
    from sklearn.neural_network import MLPRegressor

    model = MLPRegressor(hidden_layer_sizes=problem.shape.widths[1:-1], activation="tanh")
    model.coefs_, model.intercepts_ = map(list, zip(*problem.layers, strict=True))
    model.n_layers_, model.out_activation_ = len(problem.shape.widths), "logistic"
    return Entry.of(partial(model.predict, problem.inputs))


def with_numpy(problem: Problem, threads: int) -> Entry:
    return _in_blocks(problem, lambda rows: numpy_forward(problem.layers, rows)[-1])


def _in_blocks(problem: Problem, forward: Callable[[Array], Array]) -> Entry:
    def predict(blocks: list[slice]) -> Array:
        if len(blocks) == 1:
            return forward(problem.inputs)
        return np.concatenate([forward(problem.inputs[block]) for block in blocks])

    return in_best_blocks(problem.shape.rows, predict)


# To the other libraries, one row is a batch of one.
_PREDICTORS = {
    "ONNX Runtime": with_onnx_runtime,
    "JAX": with_jax,
    "PyTorch": with_torch,
    "scikit-learn": with_scikit_learn,
    "numpy": with_numpy,
}
PEERS = {"predict": _PREDICTORS, "row": _PREDICTORS}
