"""Export to one C99 file that needs only math.h, and allocates nothing.

A user's text appears only in string literals, with every doubtful byte escaped.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import accumulate
from textwrap import indent
from typing import IO, Any

import msgspec
import numpy as np

from encogpy import __version__
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.formats.base import Saved, network_of
from encogpy.formats.export.formulas import Operand, Term, X
from encogpy.formats.export.program import Categories, Stage, decoding, encoding, stages
from encogpy.formats.export.spellings import folds_for, forms_of
from encogpy.formats.text import check_weight_count
from encogpy.model.features.targets import Classes
from encogpy.model.model import Model
from encogpy.plan.plan import LinkKind, Plan

# $ stands for the suffix of the precision's functions and constants.
_OPERATIONS = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "less": "({0} < {1})",
    "at_most": "({0} <= {1})",
    "is_nan": "isnan({0})",
    "where": "({0} ? {1} : {2})",
    "clip": "({0} < {1} ? {1} : {0} > {2} ? {2} : {0})",
    "relu": "({0} < 0 ? 0 : {0})",
    "sigmoid": "(1 / (1 + exp$(-{0})))",
    "abs": "fabs$({0})",
    **{name: name + "$({0})" for name in ("exp", "expm1", "log1p", "sin", "sqrt", "tanh")},
}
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
_CATEGORY = """\
double {name}_category(int column, const char *label)
{{
    for (long k = 0; k < {count}; k++)
        if ({columns}[k] == column && {name}_fits(label, {texts}[k], {loose}[k], {cased}[k]))
            return {rows}[k];
    return -1;
}}"""
_FITS = r"""/* What the UTF-8 character of that length becomes, or null if it stays as it is. */
static const char *{name}_folded(const char *character, long length, long cased)
{{
    for (long k = 0; k < {count}; k++)
        for (const char *each = {sources}[k]; *each; each++) {{
            long n = 0;
            while (n < length && each[n] == character[n]) n++;
            if (n == length) return cased ? {cased}[k] : {uncased}[k];
        }}
    return 0;
}}

/* A line end in the form stands for any number of zeros. */
static int {name}_fits(const char *label, const char *form, long loose, long cased)
{{
    int begun = 0, ended = 0;
    while (*label) {{
        char own[5] = {{0}};
        long length = 0;
        do own[length++] = *label++; while (own[0] & 128 && length < 4 && (*label & 192) == 128);
        const char *piece = length > 1 ? {name}_folded(own, length, cased) : 0;
        if (!cased && own[0] >= 'A' && own[0] <= 'Z') own[0] += 'a' - 'A';
        if ((own[0] >= 9 && own[0] <= 13) || (own[0] >= 28 && own[0] <= 31)) own[0] = ' ';
        for (piece = piece ? piece : own; *piece; piece++) {{
            if (*piece == ' ') {{
                ended = begun && !loose;
                continue;
            }}
            if (ended) return 0;
            begun = 1;
            if (*form == '\n' && *piece == '0') continue;
            form += *form == '\n';
            if (*piece != *form++) return 0;
        }}
    }}
    return !form[*form == '\n'];
}}"""


def write(model: Saved, file: IO[bytes], name: str) -> None:
    network = network_of(model)
    plan, layers = stages(network, "C")
    check_weight_count(network.weights.size)
    name = re.sub(r"^(?![A-Za-z])", "model_", re.sub(r"\W", "_", name, flags=re.ASCII))
    source = _Source(name, network.dtype)
    real, context = source.real, ""
    if plan.memories:
        if isinstance(model, Model):
            raise ValueError("the C export cannot express a Model that has a ContextLayer")
        source.size("CONTEXT", plan.state_size)
        context = f"{real} context[], "
        source.guide.append("context holds the memory between calls; start it at all zeros.")
    steps = _network(source, plan, layers)
    if isinstance(model, Model):
        _model(source, model, steps, plan)
    else:
        source.size("INPUTS", plan.input_count)
        signature = f"void {name}_predict(const {real} inputs[], {context}{real} outputs[])"
        copy = _loop(plan.output_count, f"outputs[j] = a{plan.output}[j];")
        source.function(signature, [f"const {real} *a0 = inputs;", *steps, copy])
    source.size("OUTPUTS", plan.output_count)
    file.write(source.text().encode("ascii"))


def _network(source: _Source, plan: Plan, layers: dict[int, Stage]) -> list[str]:
    """Statements that take the array a0 to one such array for each node."""
    real, steps = source.real, []
    starts = accumulate((plan.nodes[index].size for index in plan.memories), initial=0)
    memories = dict(zip(plan.memories, starts, strict=False))
    for index, stage in layers.items():
        start = "0" if stage.thresholds is None else f"{source.table(stage.thresholds)}[j]"
        body = [f"{real} x = {start};"]
        for link, matrix in stage.links:
            place = "j" if link.kind == LinkKind.COPIED else "i"
            value = f"a{link.source}[{place}]"
            if link.delayed:
                value = f"context[{memories[link.source]} + {place}]"
            count = plan.nodes[link.source].size
            if matrix is not None:
                weight = f"{source.table(matrix.T)}[j * {count} + i]"
                is_distance = link.kind == LinkKind.DISTANCE
                value = " * ".join(
                    [f"({value} - {weight})"] * 2 if is_distance else [value, weight]
                )
            repeat = f"for (long i = 0; i < {count}; i++) " * (place == "i")
            body.append(f"{repeat}x += {value};")
        body.append(f"a{index}[j] = {source.term(stage.term or X, source.dtype)};")
        steps += [f"{real} a{index}[{stage.size}];", _loop(stage.size, *body)]
        if stage.term is None:
            template = _SOFTMAX if stage.winners is None else _COMPETITIVE
            words = {"real": real, "a": f"a{index}", "f": _suffix(source.dtype)}
            steps.append(template.format(**words, size=stage.size, winners=stage.winners))
    for index, first in memories.items():
        steps.append(_loop(plan.nodes[index].size, f"context[{first} + j] = a{index}[j];"))
    return steps


def _model(source: _Source, model: Model, network: list[str], plan: Plan) -> None:
    name, real, target = source.name, source.real, model.target
    numbers, categories = encoding(model)
    source.size("INPUTS", len(model.features))
    source.strings("columns", [feature.name for feature in model.features])
    source.guide += [
        f"inputs holds a raw value for each of {name}_columns, or NAN for a missing one.",
        "A date is its number of days since 1970.",
    ]
    steps = [f"{real} a0[{plan.input_count}];"]
    for group in numbers:
        columns, places = (source.table(np.array(each)) for each in (group.columns, group.places))
        value = f"a0[{places}[j]] = ({real}){source.term(group.term, np.float64)};"
        steps.append(_loop(len(group.places), f"double x = inputs[{columns}[j]];", value))
    for each in categories:
        count, width = len(each.codes) - 1, each.codes.shape[1]
        missing = [*each.feature.encoder.categories, ""].index("")
        known = f"x >= 0 && x < {count} ? (long)x : {count}"
        codes = source.table(each.codes.astype(source.dtype))
        body = [
            f"double x = inputs[{each.column}];",
            f"long row = isnan(x) ? {missing} : {known};",
            f"a0[{each.place} + j] = {codes}[row * {width} + j];",
        ]
        steps.append(_loop(width, *body))
    if categories:
        _lookup(source, categories)
    steps += network
    result, size = f"a{plan.output}", plan.output_count
    if isinstance(target, Classes):
        source.strings("labels", map(str, target.labels.tolist()))
        source.guide.append(f"outputs gets the probabilities; the result indexes {name}_labels.")
        choose = f"if ({result}[j] > {result}[best]) best = (int)j;"
        steps += [
            "int best = 0;",
            _loop(size, f"outputs[j] = {result}[j];", choose),
            "return best;",
        ]
    else:
        source.strings("targets", target.names)
        source.guide.append(f"outputs gets each of {name}_targets, in its own units.")
        value = source.term(decoding(target.scaler), np.float64)
        steps.append(_loop(size, f"double x = {result}[j];", f"outputs[j] = {value};"))
    returned = "int" if isinstance(target, Classes) else "void"
    source.function(f"{returned} {name}_predict(const double inputs[], double outputs[])", steps)


def _lookup(source: _Source, categories: list[Categories]) -> None:
    name = source.name
    source.guide += [
        f"A category is what {name}_category gives for its label in UTF-8, which is -1 if",
        "it is unknown. Spaces and a final full stop do not matter, nor as a rule does case.",
    ]
    columns, forms = zip(
        *((each.column, form) for each in categories for form in forms_of(each.feature)),
        strict=True,
    )
    folds = folds_for(forms)
    cased, uncased = map(source.texts, zip(*folds, strict=True))
    sources = source.texts(folds.values())
    source.tables.append(
        _FITS.format(name=name, count=len(folds), sources=sources, cased=cased, uncased=uncased)
    )
    rows, texts, *flags = zip(*forms, strict=True)
    tables = (source.table(np.array(each, int)) for each in (columns, rows, *flags))
    words = dict(zip(("columns", "rows", "loose", "cased"), tables, strict=True))
    source.functions.append(
        _CATEGORY.format(name=name, count=len(forms), texts=source.texts(texts), **words)
    )


def _loop(count: int, *body: str) -> str:
    return "\n    ".join([f"for (long j = 0; j < {count}; j++) {{", *body]) + "\n}"


class _Source:
    def __init__(self, name: str, dtype: np.dtype[Any]) -> None:
        self.name, self.dtype, self.real = name, dtype, _type(dtype)
        self.guide = [f"Written by encogpy {__version__}. Compile as C99, and link with -lm."]
        self.functions: list[str] = []
        self._sizes: list[str] = []
        self._declarations: list[str] = []
        self.tables: list[str] = []

    def size(self, name: str, value: int) -> None:
        self._sizes.append(f"#define {self.name.upper()}_{name} {value}")

    def table(self, array: Array) -> str:
        name, words = f"{self.name}_table{len(self.tables)}", _literals(array)
        rows = (", ".join(words[start : start + 4]) for start in range(0, len(words), 4))
        self._define(f"static const {_type(array.dtype)} {name}[{len(words)}]", rows)
        return name

    def texts(self, texts: Iterable[str]) -> str:
        name, rows = f"{self.name}_table{len(self.tables)}", list(map(_string, texts))
        self._define(f"static const char *const {name}[{len(rows)}]", rows)
        return name

    def strings(self, name: str, texts: Iterable[str]) -> None:
        """Texts for the caller to read."""
        rows = list(map(_string, texts))
        declaration = f"const char *const {self.name}_{name}[{len(rows)}]"
        self._declarations.append(f"extern {declaration};")
        self._define(declaration, rows)

    def _define(self, declaration: str, rows: Iterable[str]) -> None:
        self.tables.append(f"{declaration} = {{\n    " + ",\n    ".join(rows) + "\n};")

    def function(self, signature: str, statements: list[str]) -> None:
        self.functions.append(f"{signature}\n{{\n" + indent("\n".join(statements), "    ") + "\n}")

    def term(self, whole: Term, dtype: Any) -> str:
        """An expression in x, for element j."""
        tables: dict[int, str] = {}

        def spell(term: Operand) -> str:
            if isinstance(term, Term):
                form = "x" if term is X else _OPERATIONS[term.operation]
                return form.replace("$", _suffix(dtype)).format(*map(spell, term.operands))
            array = checks.finite(np.asarray(term), "a setting", dtype)
            if not array.ndim:
                return _literals(array)[0]
            if id(term) not in tables:
                tables[id(term)] = self.table(array)
            return f"{tables[id(term)]}[j]"

        return spell(whole)

    def text(self) -> str:
        prototypes = [function.partition("\n")[0] + ";" for function in self.functions]
        head = ["/* " + "\n * ".join(self.guide) + "\n */", "#include <math.h>"]
        head += ["\n".join(self._sizes), "\n".join(prototypes + self._declarations)]
        return "\n\n".join(head + self.tables + self.functions) + "\n"


def _type(dtype: np.dtype[Any]) -> str:
    return "long" if dtype.kind == "i" else "float" if dtype == np.float32 else "double"


def _suffix(dtype: Any) -> str:
    return "f" if dtype == np.float32 else ""


def _literals(array: Array) -> list[str]:
    numbers = checks.finite(array, "a table", array.dtype).ravel().tolist()
    if array.dtype == np.float32:
        return list(map("{:.8e}f".format, numbers))
    return msgspec.json.encode(numbers)[1:-1].decode().split(",")  # as repr does, but faster


def _string(text: str) -> str:
    """Three octal digits cannot run on into the next character, and no trigraph can form."""
    escaped = re.sub(rb"[^\w .,:;()<=>+-]", lambda found: b"\\%03o" % found[0][0], text.encode())
    return f'"{escaped.decode()}"'
