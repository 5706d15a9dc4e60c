"""Online linear optimisation: learners, adversaries and projections that run in floats or exactly. Start at `play`.

Hypothesis is imported only by `verify.online.testing` and `verify.online.strategies`.
"""

from verify.online.adversaries import Adversary, BestResponse, Orthogonal, Random, Replay
from verify.online.errors import ExactLimit, NoMove, PlayError
from verify.online.learners import OGD, AdaptiveOGD, FollowTheLeader, GradientAscent, Hedge, Learner, ProjectedOGD
from verify.online.one_dimension import one_dimensional_values
from verify.online.projections import project_onto_ball, project_onto_simplex
from verify.online.run import Standing, play, standings
from verify.online.setting import Domain, Setting
from verify.online.surds import Surd, square_root

__all__ = [
    "OGD",
    "AdaptiveOGD",
    "Adversary",
    "BestResponse",
    "Domain",
    "ExactLimit",
    "FollowTheLeader",
    "GradientAscent",
    "Hedge",
    "Learner",
    "NoMove",
    "Orthogonal",
    "PlayError",
    "ProjectedOGD",
    "Random",
    "Replay",
    "Setting",
    "Standing",
    "Surd",
    "one_dimensional_values",
    "play",
    "project_onto_ball",
    "project_onto_simplex",
    "square_root",
    "standings",
]
