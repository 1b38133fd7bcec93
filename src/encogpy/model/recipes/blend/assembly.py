"""Joins the members of some blends into one network, and says what it is made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.base.arrays import Array
from encogpy.graph.layers import BasicLayer
from encogpy.model.recipes.blend.inputs import Inputs
from encogpy.model.recipes.blend.members import Wiring, connect, layer_of
from encogpy.model.recipes.blend.mixing import Blend, Team
from encogpy.network import BasicNetwork
from encogpy.training.history import History, StopReason

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


def assemble(
    inputs: Inputs, blends: Sequence[Blend], classify: bool, offsets: Array, dtype: DTypeLike
) -> BasicNetwork:
    """The blends' outputs lie side by side: weighted means of their members', plus `offsets`.

    A mean of probabilities, unlike one of logits, survives a member that is sure and wrong.
    """
    wiring, output, start = Wiring(inputs), layer_of(offsets, "linear"), 0
    for blend in blends:
        width = blend.out_of_fold.shape[1]
        for team in blend.teams:
            total = BasicLayer(width, "linear", has_threshold=False, name=team.family.name)
            for member in team.members:
                last = wiring.add(member, "softmax" if classify else "linear")[-1]
                last.add_next(total, "one_to_one")
            connect(
                total, output, np.eye(width, len(offsets), start) * team.share / len(team.members)
            )
        start += width
    return wiring.network(output, dtype)


def describe_families(blends: Sequence[Blend]) -> list[dict[str, Any]]:
    """For a report, the largest share first. With several blends, a share is the mean of theirs."""
    members: Counter[tuple[str, tuple[int, ...]]] = Counter()
    shares: dict[tuple[str, tuple[int, ...]], float] = {}
    for team in (team for blend in blends for team in blend.teams):
        key = team.family.name, tuple(team.members[0].sizes[:-1])
        members[key] += len(team.members)
        shares[key] = shares.get(key, 0) + team.share / len(blends)
    return [
        {"name": key[0], "members": members[key], "hidden": list(key[1]), "share": round(share, 4)}
        for key, share in sorted(shares.items(), key=lambda item: -item[1])
    ]


def history_of(team: Team, seconds: float) -> History:
    """Its mean errors, which were measured at checkpoints, with straight lines between those."""
    reached, errors, validation_errors = team.curve.T
    reached = np.maximum(np.ceil(reached), 1)
    epochs = np.arange(1, reached[-1] + 1)
    return History(
        np.interp(epochs, reached, errors),
        StopReason.VALIDATION,
        seconds,
        np.interp(epochs, reached, validation_errors),
        int(reached[team.best]),
    )
