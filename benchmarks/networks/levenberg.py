"""Levenberg-Marquardt in numpy, with BLAS for JᵀJ and LAPACK for the solve."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.networks.arrays import fastest_of, in_best_blocks, numpy_forward
from benchmarks.networks.rprop import unflatten
from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.networks.levenberg import CHECKED, DAMPING, ITERATIONS
from encogpy.benchmark.jobs.networks.problems import Problem


def normal_equations(problem: Problem, weights: Array, blocks: list[slice]) -> tuple[Array, Array]:
    layers, count = unflatten(weights, problem.shape), len(weights)
    matrix, vector = np.zeros((count, count)), np.zeros(count)
    for block in blocks:
        *values, outputs = numpy_forward(layers, problem.inputs[block])
        misses, slopes = (problem.ideals[block] - outputs).T, (outputs * (1 - outputs)).T
        # A row for each weight, so that every product runs along contiguous memory.
        values = [np.ascontiguousarray(each.T) for each in values]
        jacobian = np.empty((count, len(outputs)), weights.dtype)
        for unit in range(outputs.shape[1]):
            delta = np.zeros_like(slopes, order="C")
            delta[unit] = slopes[unit]
            end = count
            for depth in reversed(range(len(layers))):
                middle = end - len(delta)
                start = middle - len(values[depth]) * len(delta)
                jacobian[middle:end] = delta
                place = jacobian[start:middle].reshape(len(values[depth]), *delta.shape)
                np.multiply(values[depth][:, None], delta, out=place)
                if depth:
                    delta = np.dot(layers[depth][0], delta) * (1 - values[depth] ** 2)
                end = start
            matrix += jacobian @ jacobian.T  # numpy calls syrk for this
            vector += jacobian @ misses[unit]
    return matrix, vector


def with_numpy(problem: Problem, threads: int) -> Entry:
    from scipy.linalg import cho_factor, cho_solve

    def error_of(weights: Array) -> float:
        misses = (
            numpy_forward(unflatten(weights, problem.shape), problem.inputs)[-1] - problem.ideals
        )
        return float(np.vdot(misses, misses)) / misses.size

    def by_cholesky(matrix: Array, vector: Array) -> Array:
        return cho_solve(cho_factor(matrix, check_finite=False), vector, check_finite=False)

    def train(solve: Callable[[Array, Array], Array], blocks: list[slice]) -> list[float]:
        weights, damping = problem.weights, DAMPING
        errors = [error_of(weights)]
        for _ in range(ITERATIONS):
            matrix, vector = normal_equations(problem, weights, blocks)
            while True:
                change = solve(matrix + damping * np.eye(len(vector)), vector)
                moved = (weights + change).astype(weights.dtype)
                if (error := error_of(moved)) < errors[-1]:
                    break
                damping *= 10
            weights, damping = moved, damping / 2
            errors.append(error)
        return errors[1:][:CHECKED]

    # scipy brings a second BLAS, whose threads fight numpy's, so either solver may be the faster.
    forms = (
        in_best_blocks(problem.shape.rows, partial(train, solve)).start()
        for solve in (np.linalg.solve, by_cholesky)
    )
    return fastest_of(forms)


PEERS = {"levenberg": {"numpy": with_numpy}}
