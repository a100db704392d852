"""A watched folder's files that no sample has: those nobody asked for, and the broken ones."""

import logging
import os
from collections.abc import Collection
from functools import partial
from pathlib import Path

from app.acquisition import unasked
from app.acquisition.presses import Presses
from app.acquisition.state import BrokenFile, FolderNotices, UnaskedFile
from app.errors import ConflictError, UnavailableError
from app.ingest.averaging import RawScan, reference_ids
from app.ingest.grouping import printable
from app.site import Site
from app.store.scans import digest_of

log = logging.getLogger(__name__)

_LISTED = 100


class Notices:
    """The dicts are replaced and never changed, since screens read them without a lock."""

    def __init__(self, site: Site, station: str, presses: Presses) -> None:
        self._site, self._station, self._presses = site, station, presses
        self._unasked: dict[str, UnaskedFile] = {}
        self._broken: dict[Path | str, BrokenFile] = {}
        """By path if it can't be read, and by digest if it can't be stored."""

    def shown(self) -> FolderNotices:
        files, broken = list(self._unasked.values()), list(self._broken.values())
        return FolderNotices(len(files), files[-_LISTED:], len(broken), broken[-_LISTED:])

    def reload(self) -> None:
        self._unasked = {each.id: each for each in unasked.waiting(self._site, self._station)}

    def read(self, ids: Collection[str]) -> dict[str, RawScan]:
        if not self._unasked.keys() >= {*ids}:
            raise ConflictError("These files have been dealt with.", "changed_meanwhile")
        return unasked.read(self._site, list(ids))

    def forget(self, ids: Collection[str | None]) -> None:
        self._unasked = {id_: each for id_, each in self._unasked.items() if id_ not in ids}
        self._broken = {key: each for key, each in self._broken.items() if each.id not in ids}

    def dismiss(self, ids: Collection[str] | None) -> None:
        """These, or else all. Unasked files stay stored under their own names."""
        every = {*self._unasked, *(each.id for each in self._broken.values())}
        chosen = every if ids is None else every & {*ids}
        unasked.dismiss(self._site, chosen)
        self.forget(chosen)

    def store_singly(self, readings: list[RawScan]) -> None:
        """A file that can't be stored is reported, and the others still are."""
        if not readings:
            return
        try:
            store = partial(unasked.store, self._site, self._station, readings)
            stored = self._presses.outlasting_outages(store)
            self._unasked = self._unasked | {each.id: each for each in stored}
            self._presses.correct_drift(reference_ids(readings))
        except UnavailableError:
            raise
        except Exception as error:
            if len(readings) == 1:
                original = readings[0].original
                self.report(original.digest, f"{original.name}: {error}")
            else:
                for reading in readings:
                    self.store_singly([reading])

    def report(self, key: Path | str, cause: str) -> None:
        broken = BrokenFile(digest_of(os.fsencode(key)), printable(cause))
        self._broken = self._broken | {key: broken}
        log.warning("A file in the watched folder was not stored: %s", broken.cause)

    def withdraw(self, paths: Collection[Path]) -> None:
        """These files have been mended or taken away."""
        self._broken = {key: each for key, each in self._broken.items() if key not in paths}
