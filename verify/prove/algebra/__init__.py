"""Equations and inequalities: signs, simplifying, and the linear and semidefinite programs."""
