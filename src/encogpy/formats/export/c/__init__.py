"""Export to one C99 file that needs only math.h, and allocates nothing.

A user's text appears only in string literals, with every doubtful byte escaped.
"""

from __future__ import annotations

import re
from typing import IO

from encogpy.formats.base import Saved, advising_one_network, network_of
from encogpy.formats.export.c.model import define_model
from encogpy.formats.export.c.network import network_statements
from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.stages import stages
from encogpy.formats.text import check_weight_count
from encogpy.model.model import Model


def write(model: Saved, file: IO[bytes], name: str) -> None:
    network = network_of(model)
    plan, layers = stages(network, "C")
    with advising_one_network(network):
        check_weight_count(network.weights.size)
    name = re.sub(r"^(?![A-Za-z])", "model_", re.sub(r"\W", "_", name, flags=re.ASCII))
    source = Source(name, network.dtype)
    real, context = source.real, ""
    if plan.memories:
        if isinstance(model, Model):
            raise ValueError("the C export cannot express a Model that has a ContextLayer")
        source.size("CONTEXT", plan.state_size)
        context = f"{real} context[], "
        source.guide.append("context holds the memory between calls; start it at all zeros.")
    steps = network_statements(source, plan, layers)
    if isinstance(model, Model):
        define_model(source, model, steps, plan)
    else:
        source.size("INPUTS", plan.input_count)
        signature = f"void {name}_predict(const {real} inputs[], {context}{real} outputs[])"
        copy = loop(plan.output_count, f"outputs[j] = a{plan.output}[j];")
        source.function(signature, [f"const {real} *a0 = inputs;", *steps, copy])
    source.size("OUTPUTS", plan.output_count)
    file.write(source.text().encode("ascii"))
