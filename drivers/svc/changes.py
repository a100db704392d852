"""Finds new and changed instrument files by polling, which works on network shares too.

There are three looks, each held to a small share of the time however many files there are:
- the folders' own stamps, which show a new file at once;
- the folders' listings, since some shares and cards don't keep those stamps;
- each file's stamp, in an endless slow sweep, for files rewritten in place.
"""

import logging
import os
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from drivers.formats.reading import is_ignored_folder, is_instrument_file

_STAMPS_REST = 10
_LISTINGS_REST = 40
"""After a look, the next of its kind waits this many times as long as it took."""
_SWEEP_SLICE_S = 0.0015

_log = logging.getLogger(__name__)


class Stamp(NamedTuple):
    """What changes when a file is written."""

    modified_ns: int
    changed_ns: int
    size: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_mtime_ns, status.st_ctime_ns, status.st_size)


Changes = dict[Path, Stamp | None]
"""Each changed file's new stamp, or None if it has gone."""


@dataclass
class _Folder:
    stamp: Stamp | None = None
    names: set[str] = field(default_factory=set)
    unreadable: bool = False


class ChangeFinder:
    """Both methods raise OSError, and forget nothing, if the root can't be listed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders = {root: _Folder()}
        self._files: dict[Path, Stamp] = {}
        self._unswept: list[Path] = []
        self._stamps_due_s = self._listings_due_s = 0.0

    def everything(self) -> Changes:
        """All that has changed since the last call, however long it takes to find."""
        known = list(self._files)
        changes = self._list_folders(trust_stamps=False)
        for path in known:
            self._check_file(path, changes)
        return changes

    def recent(self) -> Changes:
        """What a quick look finds. Calling it again and again finds everything."""
        changes: Changes = {}
        started_s = time.perf_counter()
        if started_s >= self._listings_due_s:
            changes = self._list_folders(trust_stamps=False)
            self._listings_due_s = _after_rest(started_s, _LISTINGS_REST, longest_s=30)
        elif started_s >= self._stamps_due_s:
            changes = self._list_folders(trust_stamps=True)
            # Work that found files is no reason to be slow with the next ones.
            if not changes:
                self._stamps_due_s = _after_rest(started_s, _STAMPS_REST, longest_s=1)
        self._unswept = self._unswept or list(self._files)
        deadline_s = time.perf_counter() + _SWEEP_SLICE_S
        while self._unswept and time.perf_counter() < deadline_s:
            self._check_file(self._unswept.pop(), changes)
        return changes

    def _check_file(self, path: Path, changes: Changes) -> None:
        try:
            stamp = Stamp.of(path.stat())
        except OSError:
            return  # Only a listing can tell a deleted file from a dropped share.
        if self._files.get(path, stamp) != stamp:
            self._files[path] = changes[path] = stamp

    def _list_folders(self, *, trust_stamps: bool) -> Changes:
        changes: Changes = {}
        # The root comes first, and new subfolders join the end.
        paths = list(self._folders)
        for path in paths:
            if (folder := self._folders.get(path)) is None:
                continue
            try:
                stamp = Stamp.of(path.stat())
                if trust_stamps and stamp == folder.stamp:
                    continue
                names = set(os.listdir(path))  # noqa: PTH208 - a Path for each name is far slower
            except OSError as error:
                if path == self._root:
                    raise
                if not folder.unreadable:
                    _log.warning("Scans in %s can't be seen: %s", path, error.strerror)
                folder.unreadable = True
                continue
            new, gone = names - folder.names, folder.names - names
            self._folders[path] = _Folder(stamp, names)
            for name in gone:
                self._forget(path / name, changes)
            for name in new:
                try:
                    paths += self._learn(path / name, changes)
                except OSError:
                    names.remove(name)  # So the next listing tries it again.
        return changes

    def _learn(self, path: Path, changes: Changes) -> list[Path]:
        """Note a new name, and give it back if it is a folder to look into."""
        if is_ignored_folder(path.name):
            return []
        if stat.S_ISDIR(path.lstat().st_mode):
            self._folders[path] = _Folder()
            return [path]
        if is_instrument_file(path.name) and stat.S_ISREG((status := path.stat()).st_mode):
            self._files[path] = changes[path] = Stamp.of(status)
        return []

    def _forget(self, path: Path, changes: Changes) -> None:
        paths = [path]
        for gone in paths:
            if self._files.pop(gone, None):
                changes[gone] = None
            elif folder := self._folders.pop(gone, None):
                paths += [gone / name for name in folder.names]


def _after_rest(started_s: float, rest: float, longest_s: float) -> float:
    now_s = time.perf_counter()
    return now_s + min(rest * (now_s - started_s), longest_s)
