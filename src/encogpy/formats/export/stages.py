"""A network as the few kinds of step that an exporter has to spell."""

from __future__ import annotations

from dataclasses import dataclass

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.base.terms import Term
from encogpy.formats.export import activations
from encogpy.formats.export.operations import Feed
from encogpy.logic.feedforward import FeedforwardLogic
from encogpy.logic.recurrent import SimpleRecurrentLogic
from encogpy.network import BasicNetwork
from encogpy.plan.formula import Basis, Formula
from encogpy.plan.plan import Link, Node, Plan


@dataclass(frozen=True)
class Stage:
    """A layer. Without a `term`, `kernel` is softmax or competitive."""

    size: int
    feeds: list[Feed]
    thresholds: Array | None
    term: Term | None
    kernel: Formula

    @property
    def winners(self) -> int | None:
        return min(self.kernel.winners, self.size) if self.kernel.name == "competitive" else None


def stages(network: BasicNetwork, target: str) -> tuple[Plan, dict[int, Stage]]:
    """The plan, and a stage for each of its nodes after the input."""
    if type(network.logic) not in (FeedforwardLogic, SimpleRecurrentLogic):
        raise ValueError(f"the {target} export cannot express {type(network.logic).__name__}")
    plan, weights = network.engine.plan, checks.finite(network.weights, "weights", network.dtype)

    def feed(link: Link, node: Node) -> Feed:
        matrix, sizes = plan.matrix(weights, link, node), (plan.source_size(link), node.size)
        return Feed(link.operation, link.sources, matrix, *sizes, network.dtype)

    def stage(node: Node) -> Stage:
        feeds = [feed(link, node) for link in node.links]
        kernel = node.activation.kernel()
        assert kernel is not None  # only a user's own activation has none
        if isinstance(node.activation, Basis):
            term = activations.basis(node.activation.function, *node.own(weights))
            return Stage(node.size, feeds, None, term, kernel)
        thresholds = node.own(weights)[0] if node.has_thresholds else None
        return Stage(node.size, feeds, thresholds, activations.activation(kernel), kernel)

    return plan, {index: stage(node) for index, node in enumerate(plan.nodes) if index}
