"""Finding the files of an import, and telling which are repeats of one sample."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, Literal, NamedTuple

from app import limits
from app.domain.values import NAME_LENGTH, Repeats, Value
from app.runs import in_runs
from drivers.formats.names import is_panel, sample_name
from drivers.formats.reading import MAX_FILE_BYTES, is_ignored, is_instrument_file


class Grouping(Value):
    """Files are averaged only when one of these says which are repeats."""

    group_by: Literal["name"] | None = None
    repeats: Repeats | None = None


@dataclass(frozen=True)
class SourceFile:
    """A file that is read only when its turn comes."""

    name: str
    read: Callable[[], bytes]


class Group(NamedTuple):
    """One measurement's files, or files that can't be told apart into samples."""

    sample_id: str
    files: list[SourceFile]
    problem: str | None = None


def files_at(paths: Iterable[Path]) -> Iterator[SourceFile]:
    """Files named outright are all offered; in a folder, photographs and notes are not."""
    for path in paths:
        if not path.is_dir():
            yield SourceFile(printable(str(path)), partial(_read, path, MAX_FILE_BYTES + 1))
            continue
        try:
            inside = [each for each in path.iterdir() if _is_wanted(each)]
        except OSError as error:
            yield SourceFile(printable(str(path)), partial(_fail, error))
            continue
        yield from files_at(inside)


def uploaded_files(
    uploads: Iterable[tuple[str, BinaryIO]], from_folder: bool = False
) -> Iterator[SourceFile]:
    """Several uploads count as a folder; a single one was chosen on purpose, unless it says not."""
    files = list(uploads)
    for name, file in files:
        head = file.read(512)
        file.seek(0)
        if (len(files) == 1 and not from_folder) or not is_ignored(name, head):
            yield SourceFile(printable(name), partial(file.read, MAX_FILE_BYTES + 1))


def grouped(sources: Iterable[SourceFile], grouping: Grouping) -> list[Group]:
    """Repeats never span two folders, nor two names that are each given to several files."""
    singly = not grouping.group_by and (grouping.repeats or 1) == 1
    groups, folders = [], defaultdict(list)
    for source in sorted(sources, key=lambda each: _natural(each.name)):
        if singly or is_panel(source.name) or not is_instrument_file(source.name):
            groups.append(Group(own_name(source.name), [source]))
        else:
            folders[PureWindowsPath(source.name).parent].append(source)
    for files in folders.values():
        named = defaultdict(list)
        for source in files:
            named[sample_name(source.name)].append(source)
        names_tell = grouping.group_by or len(named) < len(files)
        for name, series in named.items() if names_tell else [("", files)]:
            groups += _split(name, series, grouping.repeats or len(series))
    return groups


def _split(name: str, series: list[SourceFile], size: int) -> list[Group]:
    count, problem = len(series), None
    if len({source.name for source in series}) < count:
        problem = "Two files of this series have one name. Import each folder once, by itself."
    elif count % size:
        # Where one file is missing, every run after it would mix two samples.
        problem = (
            f"The {count} files of this series don't divide into samples of {size} repeats. "
            "Add or take out the odd ones, or group by name."
        )
    elif size > limits.REPEATS:
        problem = (
            f"{count} files share this name, more than the {limits.REPEATS} repeats that one "
            "sample can have. Give the number of repeats."
        )
    if problem or (name and count == size):
        return [Group(name, series, problem)]
    # Runs that share a name are different samples, so it can't be their id.
    return [Group(own_name(run[0].name), run) for run in in_runs(series, size)]


def own_name(file_name: str) -> str:
    """A file's name as a sample id. Some instruments keep their counter in the extension."""
    path = PureWindowsPath(file_name)
    name = path.name if path.suffix[1:].isdecimal() else path.stem
    return name.strip()[-NAME_LENGTH:] or "unnamed"


def printable(name: str) -> str:
    """A file name may hold bytes that are no text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def _is_wanted(path: Path) -> bool:
    if path.is_dir():
        return not (path.name.startswith(".") or path.is_symlink())
    if is_instrument_file(path.name):
        return True
    try:
        return path.is_file() and not is_ignored(path.name, _read(path, 512))
    except OSError:
        return True  # Reading it again will report it.


def _read(path: Path, most_bytes: int) -> bytes:
    with path.open("rb") as file:
        return file.read(min(most_bytes, path.stat().st_size or most_bytes))


def _fail(error: OSError) -> bytes:
    raise error


def _natural(name: str) -> list[str]:
    """Sorts `a_9` before `a_10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
