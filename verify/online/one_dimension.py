"""The min-max regret game in one dimension, solved by backward induction. Entry point: `one_dimensional_values`.

With B = G = 1, k rounds left and the gradients so far summing to s, the value is V₀(s) = |s| and

    Vₖ(s) = min over w of max over |g| ≤ 1 of g·w + Vₖ₋₁(s + g).

Each Vₖ is convex, so the adversary does best at g = ±1 and only whole s are reached. The player does best where those
two outcomes are equal, at w = (Vₖ₋₁(s − 1) − Vₖ₋₁(s + 1))/2, which lies in [−1, 1]. That leaves their average.
"""

from fractions import Fraction
from operator import add

from verify.online.errors import ExactLimit, PlayError

MAX_INDUCTION_ROUNDS = 5_000


def one_dimensional_values(
    rounds: int, radius: Fraction | int = 1, gradient_bound: Fraction | int = 1
) -> list[Fraction]:
    """The exact values of the games of 1, 2, …, `rounds` rounds."""
    if rounds < 1 or radius <= 0 or gradient_bound <= 0:
        raise PlayError("the rounds, the radius and the gradient bound must be positive")
    if rounds > MAX_INDUCTION_ROUNDS:
        raise ExactLimit(f"backward induction is limited to {MAX_INDUCTION_ROUNDS:,} rounds")
    # 2ᵏ Vₖ(s) for s = 0, 1, …, which is whole. Vₖ is even, so Vₖ(−1) is Vₖ(1).
    scaled = list(range(rounds + 1))
    values = []
    for left in range(1, rounds + 1):
        scaled = [2 * scaled[1], *map(add, scaled, scaled[2:])]
        values.append(Fraction(scaled[0], 2**left) * radius * gradient_bound)
    return values
