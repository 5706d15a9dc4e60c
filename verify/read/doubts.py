"""Why a counterexample to a step might not settle the matter. Entry: `doubts_about`."""

from __future__ import annotations

from verify.read.notation import stem
from verify.read.scope import Scope, Suspicion, unquantified
from verify.terms import Op, Term
from verify.terms.binding import ordered

_ENOUGH = 8


def doubts_about(formula: Term, scope: Scope) -> list[str]:
    """Those of every name that the step uses, or that a hypothesis ties to one that it uses."""
    suspicions = scope.frame.suspicions
    if not suspicions and not scope.doubts and not scope.trusted:
        return []
    doubts = dict.fromkeys(suspicion.message for suspicion in suspicions if not suspicion.names)
    left = unquantified(formula).args[0] if unquantified(formula).op is Op.EQUAL else formula
    left = left.args[0] if left.op is Op.APPLY else left
    doubts.update(dict.fromkeys([scope.trusted[left]] if left in scope.trusted else []))
    by_name: dict[str, list[Suspicion]] = {}
    for suspicion in suspicions:
        for name in suspicion.names:
            by_name.setdefault(stem(name), []).append(suspicion)
    reached = ordered(formula.free)
    seen, own = set(reached), len(reached)
    for number, variable in enumerate(reached):
        if number >= own and len(doubts) >= _ENOUGH:
            break
        doubts.update(dict.fromkeys([scope.doubts[variable]] if variable in scope.doubts else []))
        born = -1 if variable in scope.doubts else scope.births.get(variable, -1)
        held = [
            suspicion.message
            for suspicion in by_name.get(stem(variable.name), [])
            if suspicion.time > born and (suspicion.by_letter or variable.name in suspicion.names)
        ]
        doubts.update(dict.fromkeys(held[-_ENOUGH:]))
        for frame in scope.frames:
            for linked in frame.links.get(variable, ()):
                if not linked <= seen:
                    reached += ordered(linked - seen)
                    seen |= linked
    return list(doubts)
