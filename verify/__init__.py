"""An exact checker for derivations in online learning and zero-sum games.

`check_file` and `check_text` give a `DocumentResult`, with a `StepResult` for each step; `diagnose` words one.
Each name is loaded on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.check import Options as Options
    from verify.check import check_file as check_file
    from verify.check import check_text as check_text
    from verify.check.diagnostics import Diagnostic as Diagnostic
    from verify.check.diagnostics import diagnose as diagnose
    from verify.check.results import DocumentResult as DocumentResult
    from verify.check.results import StepResult as StepResult
    from verify.read import ReadError as ReadError

_HOMES = {
    "Diagnostic": "verify.check.diagnostics",
    "DocumentResult": "verify.check.results",
    "Options": "verify.check",
    "ReadError": "verify.read",
    "StepResult": "verify.check.results",
    "check_file": "verify.check",
    "check_text": "verify.check",
    "diagnose": "verify.check.diagnostics",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]
