"""Element-wise formulas as trees, which each exporter spells in its own way."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from encogpy.base.arrays import Array

Operand: TypeAlias = "Term | Array | float"


@dataclass(frozen=True, eq=False)
class Term:
    """An operation on terms, on numbers, and on arrays that have a number for each element."""

    operation: str
    operands: tuple[Operand, ...] = ()

    def __add__(self, other: Operand) -> Term:
        return self if _is(other, 0) else apply("add", self, other)

    def __sub__(self, other: Operand) -> Term:
        return self if _is(other, 0) else apply("subtract", self, other)

    def __mul__(self, other: Operand) -> Term:
        return self if _is(other, 1) else apply("multiply", self, other)

    def __truediv__(self, other: Operand) -> Term:
        return self if _is(other, 1) else apply("divide", self, other)


X = Term("argument")


def apply(operation: str, *operands: Operand) -> Term:
    return Term(operation, operands)


def _is(operand: Operand, value: float) -> bool:
    return not isinstance(operand, Term) and bool(np.all(operand == value))


def where(test: Term, yes: Operand, no: Operand) -> Term:
    return apply("where", test, yes, no)


def with_sign(size: Term, of: Term) -> Term:
    return where(apply("less", of, 0), size * -1, size)
