"""Finding each student's work among files, folders and zip archives. Entry: `collect`.

An archive is read in memory and never unpacked, so nothing in it can choose where a file is written.
"""

import hashlib
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from verify.grade.errors import GradeError
from verify.grade.marks import Finding, Origin

MAX_FILE_BYTES = 1_000_000
MAX_ARCHIVE_BYTES = 200_000_000
MAX_ARCHIVE_MEMBERS = 50_000
TEXT_SUFFIXES = (".md", ".markdown", ".tex", ".latex", ".ltx", ".txt", ".rmd", ".qmd", "")

_BY_PRODUCTS = (".aux", ".log", ".out", ".toc", ".gz", ".fls", ".fdb_latexmk", ".bbl", ".blg", ".sty", ".cls", ".bib")
_LITTER = re.compile(r"\..*|__MACOSX|thumbs\.db|desktop\.ini|~\$.*|.*~", re.IGNORECASE)
# The name comes first and may hold underscores, so the first pair of numbers is taken for the ids.
_CANVAS = re.compile(r"(?P<name>\D*?)_(?P<late>LATE_|late_)?(?P<id>\d+)_\d+_.+\Z")
_MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?\Z")
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass
class Submission:
    """`fault` says why there is no `text` to mark."""

    origin: Origin
    text: str = ""
    fault: str = ""
    doubts: list[Finding] = field(default_factory=list)


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def collect(paths: Iterable[Path], skip: Collection[Path] = ()) -> list[Submission]:
    """The submissions, by student. Inside a folder, the files and folders in `skip` are passed over."""
    skipped = {path.resolve() for path in skip}
    found: dict[Origin, Submission] = {}
    for path in paths:
        if not path.exists():
            raise GradeError(f"{path}: no such file or folder")
        for submission in _folder(path, skipped) if path.is_dir() else _named_file(path):
            found.setdefault(submission.origin, submission)
    by_student: dict[str, list[Submission]] = defaultdict(list)
    for origin in sorted(found, key=lambda origin: (origin.student, origin.file, origin.digest)):
        by_student[student_key(origin)].append(found[origin])
    return [submission for files in by_student.values() for submission in _of_one_student(files)]


def student_key(origin: Origin) -> str:
    return f"{origin.system}:{origin.id}" if origin.system else origin.student.casefold()


def _of_one_student(files: list[Submission]) -> list[Submission]:
    """Each text file is marked apart. A PDF beside the LaTeX source of the same name is its compiled copy."""
    texts = [file for file in files if not file.fault]
    sources = {_own_name(file.origin) for file in texts if _suffix(file.origin.file) == ".tex"}
    files = [file for file in files if _suffix(file.origin.file) != ".pdf" or _own_name(file.origin) not in sources]
    kept = texts or files[:1]
    if len(files) > 1:
        message = f"this student has {len(files)} files: {', '.join(file.origin.file for file in files[:10])}"
        for file in kept:
            file.doubts.append(Finding("several files for one student", message))
    return kept


def _own_name(origin: Origin) -> str:
    stem = PurePosixPath(origin.file).stem
    return re.sub(r"^\D*\d+_\d+_", "", stem) if origin.system == "canvas" else stem


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_litter(name: str) -> bool:
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return any(_LITTER.fullmatch(part) for part in parts) or _suffix(name) in _BY_PRODUCTS


def _origin(name: str, content: bytes) -> Origin:
    name = name.encode("utf-8", "replace").decode()
    path, mark = PurePosixPath(name), digest(content)
    for part in path.parts:
        if match := _MOODLE.match(part):
            return Origin(f"{match['name']}_{match['id']}", name, mark, match["name"], "moodle", match["id"])
    if match := _CANVAS.match(path.name):
        student = f"{match['name']}_{match['id']}"
        return Origin(student, name, mark, match["name"], "canvas", match["id"], bool(match["late"]))
    return Origin(path.stem, name, mark)


def _submission(name: str, content: bytes) -> Submission:
    """`content` need hold only one byte more than the limit."""
    origin, suffix = _origin(name, content), _suffix(name)
    advice = "only Markdown and LaTeX source can be marked"
    if content.startswith(b"%PDF"):
        return Submission(origin, fault=f"the file is a PDF; {advice}")
    if suffix not in TEXT_SUFFIXES:
        return Submission(origin, fault=f"the file is a {suffix[1:].upper()} file; {advice}")
    if len(content) > MAX_FILE_BYTES:
        return Submission(origin, fault=f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return Submission(origin, fault="the file is not UTF-8 text")
    return Submission(origin, text, "" if text.strip() else "the file is empty")


def _unreadable(name: str, fault: str) -> Submission:
    return Submission(_origin(name, b""), fault=fault)


def _file(path: Path, name: str) -> Submission:
    if not path.is_file():
        return _unreadable(name, "it is not an ordinary file")
    try:
        with path.open("rb") as file:
            return _submission(name, file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        return _unreadable(name, f"the file cannot be opened ({error.strerror})")


def _named_file(path: Path) -> Iterable[Submission]:
    parent = path.resolve().parent.name
    name = f"{parent}/{path.name}" if _MOODLE.match(parent) else path.name
    return _archive(path, name) if _suffix(name) == ".zip" else [_file(path, name)]


def _folder(root: Path, skipped: Collection[Path]) -> Iterator[Submission]:
    prefix = f"{root.resolve().name}/" if _MOODLE.match(root.resolve().name) else ""
    for folder, subfolders, files in os.walk(root):
        here = Path(folder)
        subfolders[:] = [name for name in subfolders if (here / name).resolve() not in skipped and not _is_litter(name)]
        for path in (here / file for file in files):
            name = prefix + path.relative_to(root).as_posix()
            if path.is_symlink():
                yield _unreadable(name, "the file is a link to another file, which is not followed")
            elif not _is_litter(name) and path.resolve() not in skipped:
                yield from _archive(path, name) if _suffix(name) == ".zip" else [_file(path, name)]


def _archive(path: Path, name: str) -> list[Submission]:
    """The files of a class's download. An archive that one student handed in keeps that student's name."""
    try:
        with zipfile.ZipFile(path) as archive:
            found = list(_members(archive))
    except GradeError as error:
        return [_unreadable(name, str(error))]
    except _DAMAGED:
        return [_unreadable(name, "the file is not a readable zip archive")]
    if (owner := _origin(name, b"")).system:
        for submission in found:
            member = {"file": f"{owner.file}/{submission.origin.file}", "digest": submission.origin.digest}
            submission.origin = Origin(**{**vars(owner), **member})
    return found or [_unreadable(name, "the archive holds no files")]


def _members(archive: zipfile.ZipFile) -> Iterator[Submission]:
    if len(archive.infolist()) > MAX_ARCHIVE_MEMBERS:
        raise GradeError(f"the archive holds more than the limit of {MAX_ARCHIVE_MEMBERS:,} files")
    total = 0
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        if name.endswith("/") or _is_litter(name):
            continue
        if _suffix(name) not in TEXT_SUFFIXES:
            yield _submission(name, f"{member.CRC} {member.file_size}".encode())
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Only deflate can be stopped after a given number of bytes.
            yield _unreadable(name, "the file is packed by a method other than deflate")
        else:
            try:
                with archive.open(member) as file:
                    content = file.read(MAX_FILE_BYTES + 1)
            except _DAMAGED:
                yield _unreadable(name, "the file is damaged or encrypted in its archive")
                continue
            if (total := total + len(content)) > MAX_ARCHIVE_BYTES:
                raise GradeError(f"the archive unpacks to more than the limit of {MAX_ARCHIVE_BYTES:,} bytes of text")
            yield _submission(name, content)
