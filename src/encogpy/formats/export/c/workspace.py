"""Keeps the C export's stack small: layers take turns in one array.

Links are taken depth first, so networks that stand side by side need the room of only one.
"""

from __future__ import annotations

from typing import NamedTuple

from encogpy.plan.plan import Plan


class Step(NamedTuple):
    """One link is added to its node's sums."""

    node: int
    link: int


def depth_first(plan: Plan) -> list[Step]:
    """Each node's links stay in their order, and so does every sum."""
    steps, finished = [], {0}
    waiting = [Step(node, 0) for node in (*plan.memories, plan.output)]
    while waiting:
        node, link = step = waiting.pop()
        if node in finished:
            continue
        if unfinished := [each for each in _reads(plan, step) if each not in finished]:
            waiting += [step, Step(unfinished[0], 0)]
            continue
        steps.append(step)
        if link + 1 < len(plan.nodes[node].links):
            waiting.append(Step(node, link + 1))
        else:
            finished.add(node)
    return steps


def allocate(plan: Plan, steps: list[Step]) -> dict[int, range]:
    """Each node's place in the array: the first gap that holds it when its first step comes."""
    last_use = {node: time for time, step in enumerate(steps) for node in _reads(plan, step)}
    last_use |= dict.fromkeys((plan.output, *plan.memories), len(steps))
    places: dict[int, range] = {}
    taken: dict[int, range] = {}
    for time, (node, link) in enumerate(steps):
        if link == 0:
            taken = {other: place for other, place in taken.items() if last_use[other] >= time}
            start, size = 0, plan.nodes[node].size
            for place in sorted(taken.values(), key=lambda each: each.start):
                if place.start < start + size:
                    start = place.stop
            places[node] = taken[node] = range(start, start + size)
    return places


def _reads(plan: Plan, step: Step) -> list[int]:
    """The nodes whose values it needs from the same time step."""
    sources = plan.nodes[step.node].links[step.link].sources
    return [source.node for source in sources if not source.delayed]
