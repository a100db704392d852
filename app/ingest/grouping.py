"""Finding the files of an import, and telling which are repeats of one sample."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, Literal, NamedTuple

from app import limits
from app.domain.values import NAME_LENGTH, Repeats, Value
from app.runs import in_runs
from drivers.formats.names import base_name, is_panel, name_order, sample_name, stem, suffix
from drivers.formats.reading import (
    MAX_FILE_BYTES,
    Partner,
    is_ignored,
    is_ignored_folder,
    is_instrument_file,
    is_partner,
)

_NO_SPECTRA = "Not a scan or a table."
_SYSTEM_FOLDER = "A hidden or system folder, such as the recycle bin."


class Grouping(Value):
    """Scans are averaged only when one of these says which are repeats."""

    group_by: Literal["name"] | None = None
    repeats: Repeats | None = None

    @property
    def singly(self) -> bool:
        return not self.group_by and (self.repeats or 1) == 1


@dataclass(frozen=True)
class SourceFile:
    """A file that is read only when its turn comes."""

    name: str
    read: Callable[[], bytes]
    partner: Partner | None = None
    """Fetches another file of its folder, such as a library's header."""
    passed_over: str | None = None
    """Why it is not to be read."""


class Group(NamedTuple):
    """One measurement's files, or files that can't be told apart into samples."""

    sample_id: str
    files: list[SourceFile]
    problem: str | None = None


def files_at(paths: Iterable[Path]) -> Iterator[SourceFile]:
    """Files named outright are all read; in a folder, photographs and notes are passed over."""
    for path in paths:
        if not path.is_dir():
            yield _file_at(path)
            continue
        try:
            inside = [(each, _why_not(each)) for each in path.iterdir()]
        except OSError as error:
            yield SourceFile(printable(str(path)), partial(_fail, error))
            continue
        yield from (_file_at(each, why_not) for each, why_not in inside if why_not)
        yield from files_at(each for each, why_not in inside if not why_not)


def uploaded_files(
    uploads: Iterable[tuple[str, BinaryIO]], from_folder: bool = False
) -> Iterator[SourceFile]:
    """Several uploads count as a folder; a single one was chosen on purpose, unless it says not."""
    files = list(uploads)
    by_path = {PureWindowsPath(name): file for name, file in files}

    def partner(folder: PureWindowsPath, name: str) -> bytes | None:
        return _whole(by_path[folder / name]) if folder / name in by_path else None

    for name, file in files:
        folder, why_not = PureWindowsPath(name).parent, None
        if len(files) > 1 or from_folder:
            if any(is_ignored_folder(part) for part in folder.parts if part != ".."):
                why_not = _SYSTEM_FOLDER
            elif is_ignored(name, _whole(file, 512)):
                why_not = _NO_SPECTRA
        yield SourceFile(printable(name), partial(_whole, file), partial(partner, folder), why_not)


def grouped(sources: Iterable[SourceFile], grouping: Grouping) -> list[Group]:
    """Repeats never span two folders, nor two names that are each given to several files."""
    folders = defaultdict(list)
    for source in sorted(sources, key=lambda each: name_order(each.name)):
        if not source.passed_over:
            folders[PureWindowsPath(source.name).parent].append(source)
    return [group for files in folders.values() for group in _in_folder(files, grouping)]


def _in_folder(files: list[SourceFile], grouping: Grouping) -> Iterator[Group]:
    bare_names, named, scans = {base_name(each.name) for each in files}, defaultdict(list), []
    for source in files:
        if is_partner(source.name, bare_names):
            continue
        if grouping.singly or is_panel(source.name) or not is_instrument_file(source.name):
            yield Group(own_name(source.name), [source])
        else:
            named[sample_name(source.name)].append(source)
            scans.append(source)
    names_tell = grouping.group_by or len(named) < len(scans) or not scans
    for name, series in named.items() if names_tell else [("", scans)]:
        size = grouping.repeats or len(series)
        problem = series_problem(len(series), size, "files")
        if len({source.name for source in series}) < len(series):
            problem = "Two files of this series have one name. Import each folder once, by itself."
        if problem or (name and len(series) == size):
            yield Group(name, series, problem)
        else:  # Runs that share a name are different samples, so it can't be their id.
            yield from (Group(own_name(run[0].name), run) for run in in_runs(series, size))


def series_problem(count: int, size: int, things: str) -> str | None:
    """Why so many files or spectra that share a name can't be samples of `size` repeats."""
    if count % size:
        # Where one is missing, every run after it would mix two samples.
        return (
            f"The {count} {things} of this series don't divide into samples of {size} repeats. "
            "Add or take out the odd ones, or group by name."
        )
    if size > limits.REPEATS:
        return (
            f"{count} {things} share this name, more than the {limits.REPEATS} repeats that one "
            "sample can have. Give the number of repeats."
        )
    return None


def own_name(file_name: str) -> str:
    """A file's name as a sample id. Some instruments keep their counter in the extension."""
    name = base_name(file_name) if suffix(file_name)[1:].isdecimal() else stem(file_name)
    return name.strip()[-NAME_LENGTH:] or "unnamed"


def printable(name: str) -> str:
    """A file name may hold bytes that are no text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def _file_at(path: Path, passed_over: str | None = None) -> SourceFile:
    def partner(name: str) -> bytes | None:
        other = path.with_name(name)
        return _read(other, MAX_FILE_BYTES + 1) if other.is_file() else None

    read = partial(_read, path, MAX_FILE_BYTES + 1)
    return SourceFile(printable(str(path)), read, partner, passed_over)


def _why_not(path: Path) -> str | None:
    if path.is_dir():
        if path.is_symlink():
            return "A link to another folder."
        return _SYSTEM_FOLDER if is_ignored_folder(path.name) else None
    if is_instrument_file(path.name):
        return None
    try:
        wanted = path.is_file() and not is_ignored(path.name, _read(path, 512))
    except OSError:
        return None  # Reading it again will report it.
    return None if wanted else _NO_SPECTRA


def _whole(file: BinaryIO, most_bytes: int = -1) -> bytes:
    file.seek(0)
    return file.read(most_bytes)


def _read(path: Path, most_bytes: int) -> bytes:
    with path.open("rb") as file:
        return file.read(min(most_bytes, path.stat().st_size or most_bytes))


def _fail(error: OSError) -> bytes:
    raise error
