"""The C statements that compute a network."""

from __future__ import annotations

from itertools import accumulate

from encogpy.base.terms import X
from encogpy.formats.export.c.source import Source, loop, suffix
from encogpy.formats.export.stages import Stage
from encogpy.plan.plan import Plan

_SOFTMAX = """\
{{
    {real} top = {a}[0], total = 0;
    for (long j = 1; j < {size}; j++) if ({a}[j] > top) top = {a}[j];
    for (long j = 0; j < {size}; j++) total += {a}[j] = exp{f}({a}[j] - top);
    for (long j = 0; j < {size}; j++) {a}[j] /= total;
}}"""
_COMPETITIVE = """\
{{
    char won[{size}] = {{0}};
    {real} pot = 0;
    for (long k = 0; k < {winners}; k++) {{
        long best = -1;
        for (long j = 0; j < {size}; j++)
            if (!won[j] && (best < 0 || {a}[j] > {a}[best] || isnan({a}[j]))) best = j;
        won[best] = 1;
        pot += {a}[best];
    }}
    for (long j = 0; j < {size}; j++)
        {a}[j] = isnan(pot) ? pot : !won[j] ? 0 : pot == 0 ? ({real})1 / {winners} : {a}[j] / pot;
}}"""


def network_statements(source: Source, plan: Plan, layers: dict[int, Stage]) -> list[str]:
    """Statements that take the array a0 to one such array for each node."""
    real, steps = source.real, []
    starts = accumulate((plan.nodes[index].size for index in plan.memories), initial=0)
    memories = dict(zip(plan.memories, starts, strict=False))
    for index, stage in layers.items():
        start = "0" if stage.thresholds is None else f"{source.table(stage.thresholds)}[j]"
        body = [f"{real} x = {start};"]
        for link, matrix in stage.links:
            place = "j" if link.operation.name == "copy" else "i"
            value = f"a{link.sources[0].node}[{place}]"
            if link.sources[0].delayed:
                value = f"context[{memories[link.sources[0].node]} + {place}]"
            count = plan.nodes[link.sources[0].node].size
            if matrix is not None:
                weight = f"{source.table(matrix.T)}[j * {count} + i]"
                is_distance = link.operation.name == "distance"
                value = " * ".join(
                    [f"({value} - {weight})"] * 2 if is_distance else [value, weight]
                )
            repeat = f"for (long i = 0; i < {count}; i++) " * (place == "i")
            body.append(f"{repeat}x += {value};")
        body.append(f"a{index}[j] = {source.term(stage.term or X, source.dtype)};")
        steps += [f"{real} a{index}[{stage.size}];", loop(stage.size, *body)]
        if stage.term is None:
            template = _SOFTMAX if stage.winners is None else _COMPETITIVE
            words = {"real": real, "a": f"a{index}", "f": suffix(source.dtype)}
            steps.append(template.format(**words, size=stage.size, winners=stage.winners))
    for index, first in memories.items():
        steps.append(loop(plan.nodes[index].size, f"context[{first} + j] = a{index}[j];"))
    return steps
