"""Convexity that can be read from the way a term is built: `curvature`.

Only operations that are defined everywhere are followed, so such a term is defined at all points or at none.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Flag

from verify.terms import Op, Term


class Curvature(Flag):
    UNKNOWN = 0
    CONVEX = 1
    CONCAVE = 2
    AFFINE = 3

    def flipped(self) -> Curvature:
        return Curvature((self.value & 1) << 1 | self.value >> 1)


_LINEAR = {Op.VECTOR, Op.STACK, Op.TRANSPOSE, Op.DIAGONAL, Op.MATRIX, Op.BLOCKS}
_NORMS = {Op.ABS, Op.NORM, Op.NORM_ONE, Op.NORM_INFINITY}


def curvature(term: Term, variable: Term, is_positive: Callable[[Term], bool | None]) -> Curvature:
    """How the term curves in the variable. `is_positive` says if a constant is ≥ 0 or ≤ 0, or None if it cannot."""

    def of(term: Term) -> Curvature:
        if variable not in term.free or term is variable:
            return Curvature.AFFINE
        op, args = term.op, term.args
        varying = [n for n, arg in enumerate(args) if variable in arg.free]
        if op is Op.NEGATE:
            return of(args[0]).flipped()
        if op in (Op.ADD, Op.LARGER, Op.SMALLER):
            shape = {Op.ADD: Curvature.AFFINE, Op.LARGER: Curvature.CONVEX, Op.SMALLER: Curvature.CONCAVE}[op]
            for arg in args:
                shape &= of(arg)
            return shape
        if op in _LINEAR:
            return Curvature.AFFINE if all(of(arg) is Curvature.AFFINE for arg in args) else Curvature.UNKNOWN
        if len(varying) != 1:
            return Curvature.UNKNOWN
        [position] = varying
        inside = of(args[position])
        if op in (Op.SUM, Op.EXPECTATION, Op.TABULATE) and position == 1:
            return inside if term.sort.scalar or inside is Curvature.AFFINE else Curvature.UNKNOWN
        if op in (Op.MULTIPLY, Op.INNER, Op.OUTER) or (op in (Op.DIVIDE, Op.ENTRY) and position == 0):
            if inside in (Curvature.AFFINE, Curvature.UNKNOWN):
                return inside
            positive = is_positive(args[1 - position]) if term.sort.scalar else None
            return Curvature.UNKNOWN if positive is None else inside if positive else inside.flipped()
        if op is Op.POWER and args[1].op is Op.NUMBER and args[1].value == 2:
            convex = inside is Curvature.AFFINE or (args[0].op in _NORMS and inside is Curvature.CONVEX)
        else:
            convex = (op in _NORMS and inside is Curvature.AFFINE) or (op is Op.EXP and Curvature.CONVEX in inside)
        return Curvature.CONVEX if convex else Curvature.UNKNOWN

    return of(term)
