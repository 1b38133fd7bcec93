"""A network as the few kinds of step that an exporter has to spell."""

from __future__ import annotations

from dataclasses import dataclass

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.base.terms import Term
from encogpy.formats.export import activations
from encogpy.logic.feedforward import FeedforwardLogic
from encogpy.logic.recurrent import SimpleRecurrentLogic
from encogpy.network import BasicNetwork
from encogpy.plan.plan import Basis, Formula, Link, Node, Plan


@dataclass(frozen=True)
class Stage:
    """A layer. Without a `term`, `kernel` is softmax or competitive."""

    size: int
    links: list[tuple[Link, Array | None]]
    thresholds: Array | None
    term: Term | None
    kernel: tuple[float, ...]

    @property
    def winners(self) -> int | None:
        return (
            min(int(self.kernel[1]), self.size) if self.kernel[0] == Formula.COMPETITIVE else None
        )


def stages(network: BasicNetwork, target: str) -> tuple[Plan, dict[int, Stage]]:
    """The plan, and a stage for each of its nodes after the input."""
    if type(network.logic) not in (FeedforwardLogic, SimpleRecurrentLogic):
        raise ValueError(f"the {target} export cannot express {type(network.logic).__name__}")
    plan, weights = network.engine.plan, checks.finite(network.weights, "weights", network.dtype)

    def stage(node: Node) -> Stage:
        links = [(link, plan.matrix(weights, link, node)) for link in node.links]
        kernel = node.activation.kernel()
        assert kernel is not None  # only a user's own activation has none
        if isinstance(node.activation, Basis):
            term = activations.basis(node.activation.formula, *node.own(weights))
            return Stage(node.size, links, None, term, kernel)
        thresholds = None if node.thresholds is None else node.own(weights)[0]
        return Stage(node.size, links, thresholds, activations.activation(kernel), kernel)

    return plan, {index: stage(node) for index, node in enumerate(plan.nodes) if index}
