"""The simplex method in integers: `Tableau.start(game)`, then `optimise()` and `odds()`.

With a constant added to make every payoff positive, the column player's problem is to maximise the sum of w subject to
`entries @ w <= scales` and `w >= 0`. Variables 0 to n - 1 are w, and variable n + i is the slack of row i.
"""

from dataclasses import dataclass

from verify.games.certificate import IntegerGame, Odds


@dataclass
class Tableau:
    """Row i says `determinant * basic[i] + rows[i][:-1] @ nonbasic = rows[i][-1]`; the last row is the objective's."""

    rows: list[list[int]]
    basic: list[int]
    nonbasic: list[int]
    determinant: int = 1

    @classmethod
    def start(cls, game: IntegerGame) -> "Tableau":
        m, n = game.shape
        lines = list(zip(game.entries, game.scales, strict=True))
        shift = 1 - min(min(row) // scale for row, scale in lines)
        rows = [[entry + shift * scale for entry in row] + [scale] for row, scale in lines]
        return cls([*rows, [-1] * n + [0]], list(range(n, n + m)), list(range(n)))

    def optimise(self) -> None:
        stalls = 0
        while True:
            costs = self.rows[-1]
            improving = [j for j in range(len(self.nonbasic)) if costs[j] < 0]
            if not improving:
                return
            # The steepest cost is quick but can cycle; the lowest variable (Bland's rule) cannot.
            j = min(improving, key=(costs if stalls < len(self.rows) else self.nonbasic).__getitem__)
            i = self._first_to_block(j)
            stalls = 0 if self.rows[i][-1] else stalls + 1
            self._pivot(i, j)

    def odds(self) -> Odds:
        m, n = len(self.basic), len(self.nonbasic)
        primal = {variable: row[-1] for variable, row in zip(self.basic, self.rows, strict=False)}
        dual = dict(zip(self.nonbasic, self.rows[-1], strict=False))
        return Odds([dual.get(n + i, 0) for i in range(m)], [primal.get(j, 0) for j in range(n)])

    def _first_to_block(self, j: int) -> int:
        best, *others = (i for i in range(len(self.basic)) if self.rows[i][j] > 0)
        for i in others:
            lead = self.rows[i][-1] * self.rows[best][j] - self.rows[best][-1] * self.rows[i][j]
            if lead < 0 or (lead == 0 and self.basic[i] < self.basic[best]):
                best = i
        return best

    def _pivot(self, i: int, j: int) -> None:
        """Exchange two variables. Every entry is a minor of the first tableau, so the divisions are exact."""
        pivot_row = self.rows[i]
        pivot, previous = pivot_row[j], self.determinant
        for k, row in enumerate(self.rows):
            if k != i:
                factor = row[j]
                self.rows[k] = [(a * pivot - factor * b) // previous for a, b in zip(row, pivot_row, strict=True)]
                self.rows[k][j] = -factor
        pivot_row[j] = previous
        self.determinant = pivot
        self.basic[i], self.nonbasic[j] = self.nonbasic[j], self.basic[i]
