"""The Gradescope autograder: the zip to upload, and the results that it writes. Entry: `autograder`, `results`."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import verify
from verify.grade.ledger import FinalMark, Standing

_DISTRIBUTION = "lecture-verify"
_SETUP = """\
#!/usr/bin/env bash
# Ubuntu 22.04 comes with Python 3.10, and the checker needs 3.11 or later.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    if python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        apt-get install -y python3-venv
    else
        apt-get install -y python3.11 python3.11-venv
        python=python3.11
    fi
fi
"$python" -m venv "$source/venv"
"$source/venv/bin/python" -m pip install --no-cache-dir "$source"/*.whl
"""
_RUN = """\
#!/usr/bin/env bash
# Gradescope copies this script to /autograder, beside source/, submission/ and results/.
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source" ] || root="$(dirname "$root")"
python="$root/source/venv/bin/python"
[ -x "$python" ] || python=python3
exec "$python" -I -m verify autograde "$root/source/{assignment}" "$root/submission" "$root/results/results.json"
"""


def _zipped(files: Mapping[str, bytes], executable: Sequence[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def wheel() -> tuple[str, bytes]:
    """A wheel of the code that is running, which needs neither the source tree nor a network to build."""
    installed, package = metadata.distribution(_DISTRIBUTION), Path(verify.__file__).parent
    paths = [path for path in sorted(package.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    files = {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in paths}
    stem = f"{re.sub('[-.]', '_', _DISTRIBUTION)}-{installed.version}"
    info = f"{stem}.dist-info"
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: verify\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}"
        for name, content in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    return f"{stem}-py3-none-any.whl", _zipped(files)


def autograder(text: str, is_latex: bool) -> bytes:
    """The zip for an assignment with this text."""
    assignment = "assignment.tex" if is_latex else "assignment.md"
    scripts = {"setup.sh": _SETUP.encode(), "run_autograder": _RUN.replace("{assignment}", assignment).encode()}
    return _zipped(dict([*scripts.items(), (assignment, text.encode()), wheel()]), executable=list(scripts))


def _test(number: int, mark: FinalMark, file_in_doubt: bool) -> dict[str, Any]:
    checked, provisional = mark.checked, bool(mark.doubts) or file_in_doubt
    lines = [checked.summary]
    for finding in (*checked.mistakes, *mark.doubts):
        if finding.line:
            lines += [f"Line {finding.line}: {finding.text}", f"  {finding.message}"]
    # A test has no pending state, so its name says that the mark may still change.
    return {
        "name": f"{checked.name} (provisional: awaits review)" if provisional else checked.name,
        "number": str(number),
        "score": mark.score,
        "max_score": checked.max_score,
        "status": "passed" if mark.score == checked.max_score else "failed",
        "output": "\n".join(lines),
        "output_format": "text",
        "tags": ["needs_review"] if provisional else [],
    }


def results(standings: Sequence[Standing], seconds: float) -> dict[str, Any]:
    """The content of results.json. Of several files, the best one counts until a person has looked."""
    best = max(standings, key=lambda standing: standing.score)
    several = len(standings) > 1
    lines = [f"Marked {best.origin.file}: {best.score} of {best.max_score}."]
    if several:
        lines.append(f"You handed in {len(standings)} files, which were not merged. Hand in one.")
    if best.needs_review or several:
        lines.append("Some marks are provisional, and await review.")
    return {
        "score": best.score,
        "execution_time": round(seconds),
        "output": "\n".join(lines),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": best.needs_review or several},
        "tests": [_test(number, mark, several or bool(best.doubts)) for number, mark in enumerate(best.problems, 1)],
    }
