"""Where a memory is kept: the cache, with one file for each document, and files of exported certificates."""

import hashlib
import json
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from verify.check.memory import Entries
from verify.files import write_whole

MOST_BYTES = 200_000_000
MOST_CACHED_DOCUMENTS = 1_000
_FORMAT = "verify certificates 1"
_CACHED_NAME = re.compile(r"[0-9a-f]{32}\.json")


class CertificateError(Exception):
    """A file holds no certificates. The message is for users."""


def user_folder() -> Path:
    if named := os.environ.get("VERIFY_CACHE"):
        return Path(named)
    from platformdirs import user_cache_path

    return user_cache_path("lecture-verify", appauthor=False)


def write_entries(path: Path, entries: Entries, form: str = _FORMAT) -> None:
    write_whole(path, json.dumps({"format": form, "entries": entries}, separators=(",", ":"), sort_keys=True))


def read_entries(path: Path, form: str = _FORMAT) -> Entries:
    try:
        if path.stat().st_size > MOST_BYTES or not path.is_file():
            raise CertificateError(f"{path}: not a file of at most {MOST_BYTES:,} bytes")
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise CertificateError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.get("format") != form or not isinstance(data.get("entries"), dict):
        raise CertificateError(f"{path}: not certificates from `verify check --export` of this version")
    return dict(data["entries"])


def load(folder: Path, document: str) -> Entries:
    try:
        return read_entries(_file(folder, document), _this_build())
    except CertificateError:
        return {}


def store(folder: Path, document: str, entries: Entries) -> None:
    """A cache that cannot be written costs only time."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        write_entries(_file(folder, document), entries, _this_build())


def prune(folder: Path) -> None:
    """Forget the documents that changed longest ago."""
    with suppress(OSError):
        files = [file for file in os.scandir(folder) if _CACHED_NAME.fullmatch(file.name)]
        if len(files) > MOST_CACHED_DOCUMENTS:
            for file in sorted(files, key=lambda file: file.stat().st_mtime)[:-MOST_CACHED_DOCUMENTS]:
                os.unlink(file)


def _file(folder: Path, document: str) -> Path:
    return folder / f"{_digest(os.path.realpath(document))}.json"


@cache
def _this_build() -> str:
    """Changes with any file of the package, so that a proof which today's search would miss is not kept alive."""
    package = Path(__file__).parents[1]
    sources = sorted(file for file in package.rglob("*") if file.suffix in (".py", ".md"))
    return _digest(repr([(file.name, file.stat().st_mtime_ns) for file in sources]))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]
