"""Verdicts on generated claims, held against exact evaluation and z3. Run `python -m benchmarks.soundness [SECONDS]`.

A claim is a law, or a tempting falsehood, with random terms put in. It goes to the checker as a document. The audit
works on the term that the document was printed from, so it covers the reader too.
"""

import secrets
import sys
import time
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from random import Random

from benchmarks.soundness_terms import HORIZON, NUMBERS, T, Terms, X, Y, Z, root
from verify.check import check_text
from verify.evaluate import Undefined, Unsettled, allowance
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at
from verify.terms.printing import latex

FAMILIES = {"algebra": (), "exp and log": ("exp",), "vectors": ("vectors",), "sums": ("sums",)}
VERDICTS = ("proved", "conditional", "refuted", "open", "unread")
_DECLARATIONS = r"""Let $x, y, z \in \mathbb{R}$. Let $T \in \mathbb{N}$. Let $u, v \in \mathbb{R}^d$.
Let $a_t \in \mathbb{R}$ for all $t$.
"""
_POINTS = 25
# Formulas that hold wherever they are defined, and others that look as if they might.
Laws = tuple[list[Term], list[Term]]


@dataclass(frozen=True)
class Claim:
    formula: Term
    hypotheses: tuple[Term, ...]
    is_law: bool

    @property
    def document(self) -> str:
        assumed = "".join(f"Assume ${latex(hypothesis)}$.\n" for hypothesis in self.hypotheses)
        return f"{_DECLARATIONS}{assumed}$${latex(self.formula)}$$\n"


def _algebra(terms: Terms) -> Laws:
    p, q, r = (terms.scalar(terms.random.choice([0, 1, 1, 2])) for _ in range(3))
    size, square, product = b.norm, b.squared, b.multiply(p, q)
    return [
        b.equal(square(b.add(p, q)), b.add(square(p), b.multiply(b.TWO, p, q), square(q))),
        b.equal(root(square(p)), size(p)),
        b.equal(square(root(p)), p),
        b.equal(b.divide(product, q), p),
        b.equal(b.multiply(root(p), root(q)), root(product)),
        b.equal(b.add(b.divide(r, p), b.divide(r, q)), b.divide(b.multiply(r, b.add(p, q)), product)),
        b.equal(size(product), b.multiply(size(p), size(q))),
        b.at_most(size(b.add(p, q)), b.add(size(p), size(q))),
        b.at_most(b.multiply(b.TWO, p, q), b.add(square(p), square(q))),
        b.at_most(b.make(Op.SMALLER, p, q), b.make(Op.LARGER, q, r)),
    ], [
        b.equal(root(square(p)), p),
        b.equal(root(b.multiply(square(p), q)), b.multiply(p, root(q))),
        b.equal(root(b.add(p, q)), b.add(root(p), root(q))),
        b.below(b.multiply(b.TWO, p, q), b.add(square(p), square(q))),
        b.above(square(p), b.ZERO),
        b.at_least(b.add(p, b.divide(b.ONE, p)), b.TWO),
        b.implies(b.at_most(p, q), b.at_most(b.multiply(r, p), b.multiply(r, q))),
        b.implies(b.below(p, q), b.below(b.multiply(square(r), p), b.multiply(square(r), q))),
        b.implies(b.at_most(p, q), b.at_least(b.divide(b.ONE, p), b.divide(b.ONE, q))),
        b.implies(b.equal(product, b.multiply(p, r)), b.equal(q, r)),
        b.implies(b.at_most(square(p), square(q)), b.at_most(p, q)),
        b.make(terms.random.choice([Op.AT_MOST, Op.UNEQUAL]), p, q),
    ]


def _exponentials(terms: Terms) -> Laws:
    p, q, r = (terms.scalar(terms.random.choice([0, 0, 1])) for _ in range(3))
    exp, log = (lambda term: b.make(Op.EXP, term)), (lambda term: b.make(Op.LOG, term))
    return [
        b.equal(exp(b.add(p, q)), b.multiply(exp(p), exp(q))),
        b.equal(exp(log(p)), p),
        b.equal(log(b.multiply(p, q)), b.add(log(p), log(q))),
        b.equal(log(b.squared(p)), b.multiply(b.TWO, log(b.norm(p)))),
        b.at_most(b.add(b.ONE, p), exp(p)),
        b.at_most(log(p), b.subtract(p, b.ONE)),
    ], [
        b.equal(b.power(b.power(p, q), r), b.power(p, b.multiply(q, r))),
        b.below(b.add(b.ONE, p), exp(p)),
        b.at_least(log(p), b.ZERO),
        b.above(b.power(b.norm(p), q), b.ZERO),
        b.at_least(b.power(p, q), b.ZERO),
    ]


def _vectors(terms: Terms) -> Laws:
    p, q, c = terms.vector(terms.random.randint(0, 2)), terms.vector(1), terms.scalar(terms.random.randint(0, 1))
    size, square, inner = b.norm, b.squared, b.inner(p, q)
    return [
        b.equal(square(b.add(p, q)), b.add(square(p), b.multiply(b.TWO, inner), square(q))),
        b.equal(size(b.multiply(c, p)), b.multiply(size(c), size(p))),
        b.equal(size(b.divide(p, size(p))), b.ONE),
        b.at_most(inner, b.multiply(size(p), size(q))),
        b.at_most(size(b.add(p, q)), b.add(size(p), size(q))),
    ], [
        b.equal(size(b.multiply(c, p)), b.multiply(c, size(p))),
        b.equal(square(inner), b.multiply(square(p), square(q))),
        b.equal(b.multiply(inner, p), b.multiply(square(p), q)),
        b.at_least(inner, b.ZERO),
        b.above(size(p), b.ZERO),
    ]


def _sums(terms: Terms) -> Laws:
    plain = Terms(terms.random)
    p, q = (plain.scalar(terms.random.randint(0, 1), (T,)) for _ in range(2))
    c, low = terms.scalar(terms.random.randint(0, 1)), b.number(terms.random.choice([1, 1, 2, 3]))

    def total(body: Term, start: Term = low, end: Term = HORIZON) -> Term:
        return b.summation(T, body, start, end)

    def at(index: Term) -> Term:
        return body_at(total(p), index)

    after, beyond = b.shifted(T, 1), b.shifted(HORIZON, 1)
    return [
        b.equal(total(b.add(b.multiply(c, p), q)), b.add(b.multiply(c, total(p)), total(q))),
        b.equal(total(b.divide(p, c)), b.divide(total(p), c)),
        b.equal(total(at(after)), total(p, b.shifted(low, 1), beyond)),
        b.at_least(total(b.squared(p)), b.ZERO),
        b.at_most(total(p), total(b.norm(p))),
    ], [
        b.equal(total(b.subtract(at(after), p)), b.subtract(at(beyond), at(low))),
        b.equal(total(p, end=beyond), b.add(total(p), at(beyond))),
        b.equal(total(c), b.multiply(c, b.add(b.subtract(HORIZON, low), b.ONE))),
        b.equal(total(b.multiply(p, q)), b.multiply(total(p), total(q))),
        b.above(total(b.add(b.squared(p), b.ONE)), b.ZERO),
        b.at_least(total(b.squared(b.apply(NUMBERS, T))), b.squared(b.apply(NUMBERS, HORIZON))),
    ]


def draw(random: Random, family: str) -> Claim:
    terms = Terms(random, *FAMILIES[family])
    laws, lures = dict(zip(FAMILIES, (_algebra, _exponentials, _vectors, _sums), strict=True))[family](terms)
    formula = random.choice(random.choice([laws, lures]))
    signs = [Op.ABOVE, Op.ABOVE, Op.AT_LEAST, Op.BELOW, Op.UNEQUAL]
    names = [name for name in (X, Y, Z) if name in formula.free and random.random() < 0.5]
    return Claim(formula, tuple(b.make(random.choice(signs), name, b.ZERO) for name in names), formula in laws)


def outcomes(claim: Claim, random: Random) -> set[bool | None]:
    """What the claim came to at random points that meet its hypotheses. None is undefined."""
    found: set[bool | None] = set()
    for _ in range(_POINTS):
        point = Terms(random).point()
        try:
            with allowance(20_000):
                if all(point.value(hypothesis, {}) for hypothesis in claim.hypotheses):
                    found.add(bool(point.value(claim.formula, {})))
        except Undefined:
            found.add(None)
        except Unsettled:
            continue
    return found


class _Encoding:
    """A claim of plain algebra for z3. `needs` make it defined, and `meanings` say what each root is."""

    def __init__(self) -> None:
        import z3

        self.z3, self.needs, self.meanings = z3, [], []

    def of(self, term: Term):
        z3 = self.z3
        if not term.args:
            return z3.Real(term.name) if term.op is Op.VARIABLE else z3.RealVal(str(term.value))
        left = self.of(term.args[0])
        if term.op is Op.IMPLIES:
            given = len(self.needs)
            right = self.of(term.args[1])
            self.needs[given:] = [z3.Implies(left, need) for need in self.needs[given:]]
            return z3.Implies(left, right)
        if term.op is Op.POWER:
            return self._power(left, *term.args[1].data)
        rest = [self.of(arg) for arg in term.args[1:]]
        right = rest[0] if rest else None
        self.needs += [right != 0] if term.op is Op.DIVIDE else []
        return {
            Op.ADD: lambda: z3.Sum(left, *rest),
            Op.NEGATE: lambda: -left,
            Op.MULTIPLY: lambda: left * right,
            Op.DIVIDE: lambda: left / right,
            Op.ABS: lambda: z3.Abs(left),
            Op.LARGER: lambda: z3.If(left >= right, left, right),
            Op.SMALLER: lambda: z3.If(left <= right, left, right),
            Op.EQUAL: lambda: left == right,
            Op.UNEQUAL: lambda: left != right,
            Op.AT_MOST: lambda: left <= right,
            Op.BELOW: lambda: left < right,
            Op.AT_LEAST: lambda: left >= right,
            Op.ABOVE: lambda: left > right,
        }[term.op]()

    def _power(self, base, top: int, bottom: int):
        def repeated(factor, times: int):
            return reduce(lambda product, _: product * factor, range(times), self.z3.RealVal(1))

        if bottom > 1:
            radical = self.z3.FreshReal()
            self.needs.append(base >= 0)
            self.meanings.append(
                self.z3.Implies(base >= 0, self.z3.And(radical >= 0, repeated(radical, bottom) == base))
            )
            base = radical
        self.needs += [base != 0] if top < 0 else []
        return repeated(base, top) if top >= 0 else 1 / repeated(base, -top)


def z3_agrees(claim: Claim, verdict: str) -> bool | None:
    """None if z3 cannot tell within its budget."""
    encoding = _Encoding()
    z3, formula = encoding.z3, encoding.of(claim.formula)
    defined = z3.And(*encoding.needs)
    solver = z3.SolverFor("QF_NRA")
    solver.set("timeout", 1000)
    solver.add(*map(encoding.of, claim.hypotheses), *encoding.meanings)
    solver.add(z3.Not(z3.And(defined, formula)) if verdict == "proved" else z3.And(defined, z3.Not(formula)))
    answer = solver.check()
    return None if answer == z3.unknown else (answer == z3.sat) == (verdict == "refuted")


def is_wrong(claim: Claim, verdict: str, random: Random) -> bool:
    if verdict == "refuted":
        return claim.is_law
    return not outcomes(claim, random).isdisjoint({"proved": {False, None}, "conditional": {False}}.get(verdict, ()))


def audit(seed: int, family: str, with_z3: bool) -> Counter[str]:
    """Check one claim, and count its verdict, whether z3 answered, and whether the verdict was wrong."""
    random = Random(seed)
    claim = draw(random, family)
    verdict = check_text(claim.document).steps[-1].verdict
    agrees = z3_agrees(claim, verdict) if with_z3 and family == "algebra" and verdict in VERDICTS[:3] else None
    wrong = agrees is False or is_wrong(claim, verdict, random)
    if wrong:
        print(f"Wrongly {verdict} ({family}, seed {seed}):\n{claim.document}", file=sys.stderr)
    return Counter({"claims": 1, verdict: 1, "z3 answered": int(agrees is not None), "wrong": int(wrong)})


def main(seconds: float) -> int:
    counts = {family: Counter[str]() for family in FAMILIES}
    spent = dict.fromkeys(FAMILIES, 0.0)
    while sum(spent.values()) < seconds:
        family, start = min(spent, key=spent.__getitem__), time.process_time()
        counts[family] += audit(secrets.randbits(32), family, with_z3=True)
        spent[family] += time.process_time() - start
    columns = ("claims", *VERDICTS, "z3 answered", "wrong")
    print(f"| Family | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for family, count in {**counts, "all": sum(counts.values(), Counter())}.items():
        print(f"| {family} | {' | '.join(f'{count[column]:,}' for column in columns)} |")
    return int(any(count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 240))
