"""The learning rate's schedule: a straight warm-up, and then half a cosine."""

from __future__ import annotations

import math

from encogpy.plan.optimizer import Optimizer


def rate_factor(optimizer: Optimizer) -> float:
    if (schedule := optimizer.schedule) is None:
        return 1.0
    step, per_epoch = optimizer.steps.item(), optimizer.steps_per_epoch
    steps, warmup = schedule.epochs * per_epoch, schedule.warmup * per_epoch
    if step < warmup:
        return min(1, (step + 1) / warmup)
    progress = min(1, (step - warmup) / (steps - warmup))
    return schedule.final + (1 - schedule.final) * (1 + math.cos(math.pi * progress)) / 2
