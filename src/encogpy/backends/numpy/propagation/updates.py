"""Weight updates."""

from __future__ import annotations

import math

import numpy as np

from encogpy.base.arrays import Array
from encogpy.plan.rules import Rule, RuleKind


@np.errstate(all="ignore")
def step(rule: Rule, weights: Array, gradient: Array, error: float) -> None:
    """Move the weights once, by `rule`, given the error and its gradient where they are now."""
    if rule.decay is not None:
        gradient = gradient + rule.decay * weights
        error += penalty(rule, weights)
    rate, second = rule.settings[:2].tolist()
    match rule.kind:
        case RuleKind.GRADIENT:
            weights -= rate * gradient
        case RuleKind.MOMENTUM | RuleKind.NESTEROV:
            velocity = rule.rows[0]
            velocity[:] = second * velocity - rate * gradient
            ahead = rule.kind == RuleKind.NESTEROV
            weights += second * velocity - rate * gradient if ahead else velocity
        case RuleKind.ADAM:
            weights += _adam(rule, gradient)
        case RuleKind.QUICKPROP:
            weights += _quick(rule, gradient)
        case RuleKind.MANHATTAN:
            weights -= rate * _sign(gradient, second)
        case _:
            weights += _resilient(rule, gradient, error)


def penalty(rule: Rule, weights: Array) -> float:
    """What the rule's decay adds to the error."""
    return 0.0 if rule.decay is None else float(rule.decay * weights @ weights) / 2


def _sign(x: Array, dead_zone: float = 0) -> Array:
    return (x > dead_zone).astype(x.dtype) - (x < -dead_zone)


def _resilient(rule: Rule, gradient: Array, error: float) -> Array:
    grow, shrink, shortest, longest, last_error = rule.settings[:5].tolist()
    steps, signs, changes = rule.rows
    sign = _sign(gradient)
    agreement = sign * signs
    flipped = agreement < 0
    steps[agreement > 0] *= grow
    steps[flipped] *= shrink
    np.clip(steps, shortest, longest, out=steps)
    if rule.kind != RuleKind.RPROP_MINUS:
        sign[flipped] = 0
    undo = rule.kind == RuleKind.RPROP_PLUS or (
        rule.kind == RuleKind.IRPROP_PLUS and error > last_error
    )
    changes[:] = np.where(flipped & undo, -changes, -sign * steps)
    signs[:] = sign
    rule.settings[4] = error
    return changes


def _adam(rule: Rule, gradient: Array) -> Array:
    rule.settings[4:6] += (1 - rule.settings[1:3]) * (1 - rule.settings[4:6])
    rate, beta1, beta2, epsilon, mass1, mass2, early = rule.settings[:7].tolist()
    if early:
        epsilon /= math.sqrt(mass2)
    mean, square, _ = rule.rows
    mean += (1 - beta1) * (gradient - mean)
    square += (1 - beta2) * (gradient * gradient - square)
    return -rate / mass1 * mean / (np.sqrt(square) / math.sqrt(mass2) + epsilon)


def _quick(rule: Rule, gradient: Array) -> Array:
    rate, growth = rule.settings[:2].tolist()
    last, before, _ = rule.rows
    way = _sign(last)
    factor = np.where(before == gradient, 0, gradient / (before - gradient))
    factor[way * gradient <= way * before * (growth / (1 + growth))] = growth
    downhill = (last == 0) | (way * gradient < 0)
    last[:] = last * np.clip(factor, -growth, growth) - np.where(downhill, rate * gradient, 0)
    before[:] = gradient
    return last
