"""An exact checker for derivations in online learning and zero-sum games."""
